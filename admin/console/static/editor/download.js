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

for (const link of document.querySelectorAll("a[download]")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    refusal.hidden = true;
    link.ariaBusy = "true";
    const text = await download(link).catch(() => "The console can't be reached.");
    Object.assign(refusal, { textContent: text ?? "", hidden: !text });
    link.ariaBusy = "false";
  });
}
