// Counts the short timers that a gesture sets, such as a look-up's debounce. A replay waits for
// just those, where it would otherwise have to sleep after every step.
const GESTURES = ["click", "submit", "input", "change", "keyup", "blur", "focusout"];
const LONGEST_DELAY_MS = 1000;
const LOAD_WAIT_MS = 250;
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

// `busy` is whether the page has work ahead. `shape` stays the same once it has stopped moving, and
// is measured only for a patient visit, since that makes the page lay itself out.
async function pulse([leave, patient]) {
  const typedIn = "input:not([role=combobox]),textarea";
  if (leave && document.activeElement?.matches(typedIn)) document.activeElement.blur();
  if (document.readyState !== "complete") {
    await new Promise((done) => {
      addEventListener("load", () => start.call(window, done), { once: true });
      start.call(window, done, LOAD_WAIT_MS);
    });
  }
  return { state: document.readyState, busy: timers.size > 0, shape: patient ? shape() : "" };
}

function shape() {
  const moves = (a) => a.playState === "running" && a.effect.getComputedTiming().endTime < 2000;
  const size = `${document.documentElement?.scrollHeight} ${document.all.length}`;
  return document.getAnimations().some(moves) ? `${Date.now()}` : size;
}
