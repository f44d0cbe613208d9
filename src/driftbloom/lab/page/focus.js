/** Where the keyboard's focus goes when the user is not moving it, so that keys keep working on the world. */

import { originOf } from "./dom.js";

/** @import {Lab} from "./mount.js" */

/** @param {Lab} lab */
export function startFocus({ ui, shell, stage }) {
  let byPointer = false;

  /** A control that was worked by pointer would otherwise keep Enter and the arrows. @param {Event} event */
  function handBack(event) {
    const control = originOf(event).closest(event.type === "click" ? "button" : "select, [type=radio], [type=range]");
    const besideWorld = control?.closest("header, .main") && shell.hasFocusIn(control);
    if (byPointer && besideWorld) stage.canvas.focus({ preventScroll: true });
  }

  for (const type of ["pointerdown", "keydown"]) {
    ui.frame.addEventListener(
      type,
      () => {
        byPointer = type === "pointerdown";
      },
      { capture: true },
    );
  }
  for (const type of ["click", "change"]) ui.frame.addEventListener(type, handBack);
  // A dialog gives the focus back to its button as it closes.
  for (const dialog of ui.frame.querySelectorAll("dialog")) {
    dialog.addEventListener("close", () => {
      if (byPointer && !ui.frame.querySelector("dialog[open]")) stage.canvas.focus({ preventScroll: true });
    });
  }
}
