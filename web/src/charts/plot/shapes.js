// The outline of each kind of mark, centred on the origin, for canvases and SVG alike.

export const SHAPES = {
  dot: "M-2.25 0a2.25 2.25 0 1 0 4.5 0a2.25 2.25 0 1 0-4.5 0z",
  nan: "M-2.4-3.6L0-1.2 2.4-3.6 3.6-2.4 1.2 0 3.6 2.4 2.4 3.6 0 1.2-2.4 3.6-3.6 2.4-1.2 0-3.6-2.4z",
  pos_inf: "M0-4L4 3.5H-4z",
  neg_inf: "M0 4L4-3.5H-4z",
  unknown: "M0-4.2L4.2 0 0 4.2-4.2 0z",
  above: "M0-3.4L4.4 1.4 3.2 2.6 0-.8-3.2 2.6-4.4 1.4z",
  below: "M0 3.4L4.4-1.4 3.2-2.6 0 .8-3.2-2.6-4.4-1.4z",
};
