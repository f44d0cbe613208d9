/** The laboratory's page. All its state is in one `Lab`, so any number of them can share a document. */

import { Actions } from "./actions.js";
import { Autosave } from "./autosave.js";
import { Boxing } from "./boxing.js";
import { Clipboard } from "./clipboard.js";
import { startColours } from "./colours.js";
import { Connection } from "./connection.js";
import { startControls } from "./controls.js";
import { startDiscover } from "./discover.js";
import { startFocus } from "./focus.js";
import { startGestures } from "./gestures.js";
import { startGuide } from "./guide.js";
import { startInspector } from "./inspector.js";
import { startKeys } from "./keys.js";
import { startLineage } from "./lineage.js";
import { startLoupe } from "./loupe.js";
import { startNaming } from "./naming.js";
import { startNearby } from "./nearby.js";
import { Notices } from "./notices.js";
import { openFragment, startOpening } from "./opening.js";
import { startPair } from "./pair.js";
import { Placing } from "./placing.js";
import { Rails } from "./rails.js";
import { offerRecent, startRecent } from "./recent.js";
import { startSaving } from "./saving.js";
import { Shelf } from "./shelf.js";
import { Shell } from "./shell.js";
import { Stage } from "./stage.js";
import { Store } from "./store.js";
import { startTelemetry } from "./telemetry.js";
import { startTime } from "./time.js";
import { startTools } from "./tools.js";
import { startView } from "./view.js";
import { startWalk } from "./walk.js";

/** @import {Transport} from "./connection.js" */
/**
 * @typedef {object} Options
 * @property {boolean} [wholePage] The lab has the document to itself. It then hears keys, pastes and drops anywhere,
 *   opens the link in the address, and comes back after a reload.
 * @property {boolean} [embed] Show just the world and its controls. A reload then starts afresh.
 */

const STYLES = ["base", "layout", "stage", "rails", "grid", "stamps", "discover", "phone", "pair"];
const GREET_AGAIN_MS = 3000;
const PARTS = [
  ...[startLoupe, startGestures, startTools, startControls, startView, startTime, startTelemetry, startGuide],
  ...[
    startInspector,
    startKeys,
    startFocus,
    startOpening,
    startSaving,
    startRecent,
    startNearby,
    startColours,
    startLineage,
    startPair,
    startWalk,
    startDiscover,
    startNaming,
  ],
];

/** @param {HTMLElement} root it is filled, so it needs a height @param {Transport} transport @param {Options} options */
export async function mount(root, transport, options = {}) {
  const lab = new Lab(await Shell.open(root, transport, "lab.html", STYLES), transport, options);
  await lab.start();
  return lab;
}

export class Lab {
  /** @param {Shell} shell @param {Transport} transport @param {Options} options */
  constructor(shell, transport, options) {
    Object.assign(shell.host, { lab: this }); // for scripts that drive a page from outside
    this.shell = shell;
    this.ui = shell.ui;
    this.signal = shell.signal;
    this.transport = transport;
    this.options = options;
    /** Where keys, pastes and drops are heard. @type {GlobalEventHandlers} */
    this.events = options.wholePage ? window : shell.ui.frame;
    this.store = new Store();
    this.state = this.store.state;
    this.autosave = new Autosave(this.store, Boolean(options.wholePage && !options.embed), this.signal);
    this.connection = new Connection(transport, this.signal);
    this.rails = new Rails(this);
    this.notices = new Notices(this);
    this.actions = new Actions(this);
    this.stage = new Stage(this);
    this.placing = new Placing(this);
    this.boxing = new Boxing(this);
    this.shelf = new Shelf(this);
    this.clipboard = new Clipboard(this);
    for (const start of PARTS) start(this);
    if (!options.wholePage) {
      // The landmarks of a document are its owner's.
      for (const part of this.ui.frame.querySelectorAll("header, .main")) part.role = "group";
      for (const rail of this.ui.frame.querySelectorAll("aside")) rail.role = "region";
      Object.assign(this.ui.frame, { role: "group", ariaLabel: "Driftbloom" });
    }
    this.ui.frame.classList.toggle("embedded", Boolean(options.embed));
    this.store.watch(["picture"], () => this.ui.frame.classList.remove("starting"));
  }

  async start() {
    await this.autosave.loaded;
    this.connection.open({
      tab: () => this.autosave.tab,
      opened: () => this.greet(),
      takenOver: () => this.autosave.becomeCopy(),
      changed: ({ autosave, ...changes }) => {
        if (autosave) this.autosave.keep(autosave);
        this.store.update(changes);
      },
    });
  }

  async greet() {
    const first = !this.state.picture;
    const { error = "Cancelled.", result } = await this.connection.request("hello", {
      autosave: this.autosave.entries,
    });
    if (!this.connection.isOpen) return;
    this.store.update({ offline: result ? null : error });
    if (!result) setTimeout(() => this.connection.isOpen && this.greet(), GREET_AGAIN_MS);
    else if (this.options.wholePage && location.hash && (first || !this.options.embed)) openFragment(this);
    else {
      if (result.play && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.actions.ask("play");
      if (first && this.autosave.isNewTab) offerRecent(this);
    }
  }

  /** It leaves no element, listener, timer or connection behind. */
  unmount() {
    this.shell.unmount();
  }
}
