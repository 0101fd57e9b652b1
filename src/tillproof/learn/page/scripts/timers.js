// Counts the short timers that a gesture sets, such as a look-up's debounce. A replay waits for
// just those, where it would otherwise have to sleep after every step.
const GESTURES = ["click", "submit", "input", "change", "keyup", "blur", "focusout"];
const LONGEST_DELAY_MS = 1000;
const timers = new Set();
const { setTimeout: start, clearTimeout: stop } = window;

window.setTimeout = function (work, delay, ...rest) {
  const counts =
    typeof work === "function" &&
    !(delay > LONGEST_DELAY_MS) &&
    GESTURES.includes(window.event?.type);
  if (!counts) return start.call(window, work, delay, ...rest);
  const run = function (...given) {
    timers.delete(timer);
    return work.apply(this, given);
  };
  const timer = start.call(window, run, delay, ...rest);
  timers.add(timer);
  return timer;
};
window.clearTimeout = function (timer) {
  timers.delete(timer);
  return stop.call(window, timer);
};

// `busy` is whether the page has work ahead. `shape` stays the same once it has stopped moving.
function pulse(leave) {
  if (leave && document.activeElement?.matches("input:not([role=combobox]),textarea"))
    document.activeElement.blur();
  const moves = (a) => a.playState === "running" && a.effect.getComputedTiming().endTime < 2000;
  return {
    state: document.readyState,
    busy: timers.size > 0,
    shape: `${document.documentElement?.scrollHeight} ${document.getElementsByTagName("*").length} ${document.getAnimations().some(moves) && Date.now()}`,
  };
}
