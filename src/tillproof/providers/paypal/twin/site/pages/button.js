const button = document.querySelector("button");
const ask = linkToHost();
button.addEventListener("click", () => ask("click"));
ask?.("ready").then(() => (button.disabled = false));
