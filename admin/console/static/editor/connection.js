// Posts an edit, and says in plain words why that failed. It never leaves the page.

const UNREACHABLE = "The console can't be reached. Your edit is kept on this page.";
const SIGNED_OUT = "You are signed out. Your edit is kept on this page: sign in again in another tab, and come back.";

/** `passing` is set if the same request may work later. */
export class Trouble extends Error {
  constructor(text, { passing = false, signedOut = false } = {}) {
    super(text);
    Object.assign(this, { passing, signedOut });
  }
}

export const signedOut = () => new Trouble(SIGNED_OUT, { passing: true, signedOut: true });

/** Saving and deleting end in a redirect to a game's page. Any other one is to the sign-in. */
export const staysInGame = (url) => /^[^?]*\/games\//.test(url);
export const parseHtml = (html) => new DOMParser().parseFromString(html, "text/html");

async function exchange(url, values, { signal, key = "" }) {
  const token = JSON.parse(document.body.getAttribute("hx-headers"));
  const headers = { ...token, "HX-Request": "true", "Idempotency-Key": key };
  const response = await fetch(url, { method: "POST", headers, body: new URLSearchParams(values), signal });
  return [response, await response.text()];
}

/** Resolves to the `html` of the form or of a `dialog`, or to where to `go`. Throws a Trouble. */
export async function post(url, values, options) {
  const [{ status, headers }, html] = await exchange(url, values, options).catch(() => {
    throw new Trouble(UNREACHABLE, { passing: true });
  });
  const go = headers.get("HX-Redirect");
  if (go && !staysInGame(go)) throw signedOut();
  if (headers.get("HX-Reswap") === "none") throw new Trouble(html, { passing: status >= 500 });
  if (status >= 500) throw new Trouble(UNREACHABLE, { passing: true }); // a proxy has answered
  if (status >= 400 && ![409, 422].includes(status)) throw new Trouble(`The request was refused (${status}).`);
  return { html, go, dialog: headers.has("HX-Retarget") };
}
