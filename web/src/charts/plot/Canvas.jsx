// A scene on the screen.

import { useLayoutEffect, useRef } from "preact/hooks";
import { usePalette } from "../../hooks/palette.js";
import { drawScene } from "./scene.js";
import { canvasSurface } from "./surface.js";

/** @import { Scene } from "./scene.js" */

/** @type {WeakMap<Element, Scene>} */
const scenes = new WeakMap();

/**
 * The scene that is on show inside an element.
 *
 * @param {Element | null} element
 */
export function sceneIn(element) {
  const canvas = element?.querySelector("canvas");
  return canvas ? scenes.get(canvas) : undefined;
}

/** @param {{scene: Scene}} props */
export function Canvas({ scene }) {
  const palette = usePalette();
  const ref = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const { size, titled } = scene.frame;

  useLayoutEffect(() => {
    const canvas = ref.current;
    const surface = canvas && canvasSurface(canvas, size, devicePixelRatio, palette.font);
    if (surface) {
      scenes.set(canvas, scene);
      drawScene(surface, scene, palette);
    }
  }, [scene, palette, devicePixelRatio]);

  return (
    <div class="plot-canvas">
      <canvas ref={ref} style={size} />
      {titled && <div class="plot-x-title clip">{scene.captions.x}</div>}
    </div>
  );
}
