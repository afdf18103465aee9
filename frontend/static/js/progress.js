// Keeps a run's progress up to date, and reloads the page once there is no more to follow.

const INTERVAL_MS = 1000;
const panel = document.querySelector("[data-progress-url]");
let shown = "";

async function refresh() {
  const response = await fetch(panel.dataset.progressUrl);
  if (response.status === 204 || response.status === 404) {
    location.reload();
    return false;
  }
  const html = await response.text();
  if (response.ok && html !== shown) {
    panel.innerHTML = shown = html;
  }
  return true;
}

async function follow() {
  // A server that is restarting will answer again, so a failed request is no reason to stop.
  if (document.hidden || (await refresh().catch(() => true))) {
    setTimeout(follow, INTERVAL_MS);
  }
}

setTimeout(follow, INTERVAL_MS);
