// A download that the server may refuse. Its reasons are shown here, and the page stays.

const refusal = document.getElementById("refusal");

async function download(link) {
  const response = await fetch(link.href, { headers: { "HX-Request": "true" } });
  if (response.headers.has("HX-Redirect")) return location.reload(); // signed out
  if (!response.ok) return response.headers.has("HX-Reswap") ? response.text() : Promise.reject();
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: link.download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[download]");
  if (!link) return;
  event.preventDefault();
  refusal.hidden = true;
  const text = await download(link).catch(() => "The console can't be reached.");
  Object.assign(refusal, { textContent: text ?? "", hidden: !text });
});
