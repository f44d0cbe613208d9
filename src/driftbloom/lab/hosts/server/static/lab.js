import { mount } from "../../../page/mount.js";
import { socketTransport } from "./socket.js";

const embed = new URLSearchParams(location.search).has("embed");
mount(document.body, socketTransport(), { wholePage: true, embed });
