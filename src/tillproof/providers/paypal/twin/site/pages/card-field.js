const input = document.querySelector("input");
const read = () => ({ value: input.value, focused: document.activeElement === input });
const ask = linkToHost({
  read,
  focus: () => input.focus(),
  clear: () => void (input.value = ""),
  setAttribute: ([name, value]) => input.setAttribute(name, value),
  removeAttribute: (name) => input.removeAttribute(name),
  addClass: (name) => input.classList.add(name),
  removeClass: (name) => input.classList.remove(name),
});
const tell = (event, more) => ask?.("event", { event, ...read(), ...more });
input.addEventListener("input", () => tell("change"));
input.addEventListener("focus", () => tell("focus"));
input.addEventListener("blur", () => tell("blur", { focused: false }));
input.addEventListener("keydown", ({ key }) => key === "Enter" && tell("inputsubmit"));
