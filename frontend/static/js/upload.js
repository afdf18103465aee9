// Gives the upload form drag and drop, progress and resuming. The bundle goes ahead, and the form follows.

import { Refusal, sendInParts } from "./parts.js";

const form = document.querySelector("[data-uploads-url]");
const { bundle, upload, fingerprint, csrfmiddlewaretoken } = form.elements;
const button = form.querySelector("button");
const panel = form.querySelector("[data-transfer]");
const [bar, status, problem] = ["progress", "[role=status]", "[role=alert]"].map((one) => panel.querySelector(one));
const percent = new Intl.NumberFormat(document.documentElement.lang, { style: "percent" });

function showProgress(share) {
  bar.value = share;
  status.textContent = panel.dataset.sending.replace("{share}", percent.format(share));
}

async function sendBundle(file) {
  panel.hidden = false;
  problem.hidden = button.disabled = true;
  showProgress(0);
  panel.scrollIntoView({ block: "nearest" });
  try {
    const sent = await sendInParts(file, {
      url: form.dataset.uploadsUrl,
      csrfToken: csrfmiddlewaretoken.value,
      onProgress: showProgress,
      onRetry: () => (status.textContent = panel.dataset.retrying),
    });
    [upload.value, fingerprint.value, bundle.value] = [sent.id, sent.fingerprint, ""];
    bundle.required = false;
    form.submit();
  } catch (error) {
    status.textContent = "";
    problem.textContent = error instanceof Refusal ? error.message : panel.dataset.interrupted;
    problem.hidden = false;
  } finally {
    button.disabled = false;
  }
}

form.addEventListener("submit", (event) => {
  if (bundle.files[0]?.size) {
    event.preventDefault();
    sendBundle(bundle.files[0]);
  }
});

// The whole page takes a file: beside the field, the browser would leave the form to open it.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    bundle.classList.toggle("is-target", type === "dragover");
    if (type === "drop" && !button.disabled) {
      bundle.files = event.dataTransfer.files;
      bundle.scrollIntoView({ block: "nearest" });
    }
  });
}
