// http2_client.js ORIGIN PATH...: asks for all paths on one connection, offering only HTTP/2. It reads the last
// answer first, once the others have begun, and prints the size of each. An answer that is cut short is a failure.
const {once} = require('events');
const [origin, ...paths] = process.argv.slice(2);
const session = require('http2').connect(origin, {settings: {initialWindowSize: 1 << 20}, maxSessionMemory: 1000});

async function main() {
	const streams = [];

	await once(session, 'connect');
	session.setLocalWindowSize(1 << 30);
	for (const path of paths) {
		const stream = session.request({':path': path});

		streams.unshift(stream);
		await once(stream, 'response');
	}
	for (const stream of streams) {
		let size = 0;

		for await (const chunk of stream)
			size += chunk.length;
		if (stream.rstCode)
			throw new Error(`reset with ${stream.rstCode}`);
		console.log(size);
	}
	session.close();
}

main();
