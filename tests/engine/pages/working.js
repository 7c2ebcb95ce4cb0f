// The worker of workers.html: it answers each message with what the code in it gives.

self.onmessage = async ({ data, ports }) => postMessage(await new Function("ports", data)(ports));

self.onconnect = ({ source }) => source.postMessage((self.connections = (self.connections ?? 0) + 1));
