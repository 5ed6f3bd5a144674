-- For wrk: what pages, scripts and Prometheus ask for, in turn and with a pause between.

local PAUSE_MS = 10

local routes = {
  "/",
  "/app.js",
  "/metrics",
  "/api/status",
  "/api/runs",
  "/api/health",
  "/api/tags",
  "/api/series?tag=loss",
  "/api/scalars?tag=loss&buckets=800&smooth=0.9",
  "/api/scalars?tag=loss&last=500&format=csv",
  "/api/histograms?steps=20&bins=30",
  "/api/texts?last=3",
  "/api/images?last=3",
  "/api/nonfinite",
}
local turn = 0

function request()
  turn = turn % #routes + 1
  return wrk.format("GET", routes[turn])
end

function delay()
  return PAUSE_MS
end
