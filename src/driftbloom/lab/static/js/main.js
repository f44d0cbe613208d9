/** Starts every part of the page, and then the connection. */

import { startNearby } from "../atlas/nearby.js";
import { ask } from "./actions.js";
import { connect } from "./connection.js";
import { startControls } from "./controls.js";
import { startGestures } from "./gestures.js";
import { startGuide } from "./guide.js";
import { startInspector } from "./inspector.js";
import { forgetOldTabs } from "./keepsake.js";
import { startKeys } from "./keys.js";
import { startLoupe } from "./loupe.js";
import { startNotices } from "./notices.js";
import { offerLastWorld, openFragment, startOpening } from "./opening.js";
import { startPlacing } from "./placing.js";
import { startRails } from "./rails.js";
import { startSaving } from "./saving.js";
import { startStage } from "./stage.js";
import { state, watch } from "./store.js";
import { startTelemetry } from "./telemetry.js";
import { startTools } from "./tools.js";
import { startTransport } from "./transport.js";
import { startView } from "./view.js";

// The server has turned the token into a cookie, so it need not stay where it could be copied.
history.replaceState(null, "", location.pathname + location.hash);

startRails();
startNotices();
startStage(); // before the parts that read its camera
startLoupe();
startGestures();
startPlacing();
startTools();
startControls();
startView();
startTransport();
startTelemetry();
startGuide();
startInspector();
startKeys();
startOpening();
startSaving();
startNearby();

watch(["picture"], () => document.body.classList.toggle("starting", !state.picture));

let connections = 0;
connect(({ play }) => {
  if (location.hash) return openFragment();
  if (play && !matchMedia("(prefers-reduced-motion: reduce)").matches) ask("play");
  if (connections++ === 0) offerLastWorld();
});
forgetOldTabs();
