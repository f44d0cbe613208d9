/** Drawing the selected box and the held pattern. Both go on round the seams. */

/** @import {Camera} from "./camera.js" */
/** @import {Box, Pattern, Picture, Site} from "./types.js" */

/**
 * Dim the world outside a box, and outline it. Where a seam cuts it, it has no outline.
 * @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Box} box @param {string} stage its colour
 */
export function drawBox(context, camera, [x, y, width, height], stage) {
  const { columns, rows, cell, ratio } = camera;
  const [world, parts, outlines, room] = [new Path2D(), new Path2D(), new Path2D(), new Path2D()];
  const line = Math.max(1, Math.round(ratio));
  /** @param {Path2D} path @param {Box} box @param {number} margin in pixels */
  const add = (path, [left, top, across, down], margin = 0) => {
    const [west, north] = camera.cornerOf(left, top);
    path.rect(west - margin, north - margin, across * cell + 2 * margin, down * cell + 2 * margin);
  };
  for (const left of x + width > columns ? [x, x - columns] : [x]) {
    for (const top of y + height > rows ? [y, y - rows] : [y]) {
      add(parts, [left, top, width, height]);
      add(outlines, [left, top, width, height], line / 2);
    }
  }
  add(world, [0, 0, columns, rows]);
  add(room, [0, 0, columns, rows], line);
  parts.addPath(world);
  context.save();
  context.clip(room);
  context.save();
  context.clip(world);
  context.fillStyle = `${stage}80`;
  context.fill(parts, "evenodd");
  context.restore();
  Object.assign(context, { strokeStyle: "#fff", lineWidth: line });
  context.stroke(outlines);
  context.restore();
}

/**
 * Draw a picture as it will be once a pattern is placed. The pattern is written into it and taken out again, since a
 * large picture is slow to copy.
 * @param {Picture} picture @param {Pattern | null} pattern @param {Site} corner
 * @param {(code: number) => boolean} isAlive for a paste leaves an occupied site alone @param {() => void} draw
 */
export function withPattern({ codes, width, height }, pattern, [left, top], isAlive, draw) {
  if (!pattern?.codes) return draw();
  const covered = new Uint8Array(pattern.codes.length);
  /** @param {(own: number, at: number) => void} visit given a site's place in the pattern and in the picture */
  const eachSite = (visit) => {
    for (let y = 0, own = 0; y < pattern.height; y++) {
      const row = ((top + y) % height) * width;
      for (let x = 0; x < pattern.width; x++) visit(own++, row + ((left + x) % width));
    }
  };
  const laid = pattern.codes;
  eachSite((own, at) => {
    covered[own] = codes[at];
    if (laid[own] && !isAlive(codes[at])) codes[at] = laid[own];
  });
  draw();
  eachSite((own, at) => {
    codes[at] = covered[own];
  });
}
