const { once } = require("events");
const readline = require("readline");

module.exports = async function approve(id) {
  const lines = readline.createInterface({ input: process.stdin });
  console.log(`approve ${id}`);
  const [payerId] = await once(lines, "line");
  process.stdin.destroy();
  return payerId;
};
