import { mountAtlas } from "../../../page/atlas/mount.js";
import { socketTransport } from "./socket.js";

mountAtlas(document.body, socketTransport());
