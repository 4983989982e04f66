// While a map is loading, taps wait for it and are then made in order. So none is lost, and none cancels the load.
// It is a classic script, to run before the modules have arrived. The root's `data-loading` is its only signal.

{
  const root = document.documentElement;
  const waiting = [];

  function hold(event, replay) {
    if (!root.hasAttribute("data-loading") || event.target.closest(".stage, .toasts, .notice")) return;
    event.preventDefault();
    event.stopPropagation();
    waiting.push(replay);
    root.setAttribute("data-loading", "taps wait");
  }

  function holdClick(event) {
    const button = event.target.closest("button");
    if (button) hold(event, () => button.click());
  }

  function holdChange(event) {
    const { target } = event;
    const { checked, value } = target;
    hold(event, () => Object.assign(target, { checked, value }).dispatchEvent(new Event("change", { bubbles: true })));
  }

  function release() {
    while (waiting.length && !root.hasAttribute("data-loading")) waiting.shift()();
  }

  addEventListener("click", holdClick, true);
  addEventListener("change", holdChange, true);
  addEventListener("submit", (event) => event.preventDefault());
  new MutationObserver(release).observe(root, { attributeFilter: ["data-loading"] });
}
