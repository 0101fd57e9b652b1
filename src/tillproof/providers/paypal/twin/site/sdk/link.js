// Questions and answers over a port: ask(name, data) gives what the other end's handler returns.
function link(port, handlers) {
  port.onmessage = async ({ data: { name, data }, ports: [reply] }) => {
    try {
      reply.postMessage({ value: await handlers[name](data) });
    } catch (error) {
      reply.postMessage({ error: String(error?.message ?? error) });
    }
  };
  return (name, data) =>
    new Promise((resolve, reject) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data: answer }) => {
        port1.close();
        if ("error" in answer) reject(new Error(answer.error));
        else resolve(answer.value);
      };
      port.postMessage({ name, data }, [port2]);
    });
}
