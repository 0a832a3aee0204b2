// Following a link to a call or a schema unfolds it.

const unfold = () => document.querySelector("details:target")?.setAttribute("open", "");

addEventListener("hashchange", unfold);
unfold();
