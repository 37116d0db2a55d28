// Keeps the board up to date. It asks less often when calib is slow to answer.
const board = document.getElementById("board");
const lost = document.getElementById("lost");
let shown = board.innerHTML;

async function follow() {
  const began = performance.now();
  const text = await fetch(board.dataset.follow).then((reply) => reply.text()).catch(() => "");
  const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("board");
  lost.textContent = fresh ? "" : "This is out of date, since calib is not answering. Is its window still open?";
  lost.className = fresh ? "" : "problem";
  if (fresh && fresh.innerHTML !== shown) {
    const focused = board.contains(document.activeElement) && document.activeElement.href;
    shown = fresh.innerHTML;
    board.replaceChildren(...fresh.childNodes);
    [...board.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  }
  setTimeout(follow, Math.max(300, performance.now() - began));
}

follow();
