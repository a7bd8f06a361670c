// awkward_server.js KEY CERTIFICATE: answers that are legal or common, but hard to pass on unchanged.
// Port 80 has HTTP/1.1, 8443 has it over TLS, 9443 has only HTTP/2, and 443 has both.
// Ports 8080 and, over TLS, 8444 answer with the bytes that they were sent.
const fs = require('fs');
const tls = {key: fs.readFileSync(process.argv[2]), cert: fs.readFileSync(process.argv[3])};
const limits = {maxHeaderSize: 1 << 20, maxHeaderListPairs: 2000, maxSendHeaderBlockLength: 1 << 20};
const crowd = [];
let upload = 'none';

// The client has seen the start of the body by the time that it asks for /cut.
let cut = () => {};
function cutLater(response, headers, how) {
	response.writeHead(200, headers).write('part\n');
	cut = how;
}

// Bytes that Node's own writer would refuse.
const raw = text => request => request.socket.end(Buffer.from(text, 'latin1'));

const routes = {
	chunked: (request, response) => cutLater(response, {}, () => (request.stream?.session ?? request.socket).destroy(new Error())),
	counted: (request, response) => cutLater(response, {'content-length': 99}, () => (request.stream ?? request.socket).destroy(new Error())),
	reset: (request, response) => cutLater(response, {}, () => (request.stream ?? request.socket).destroy(new Error())),
	whole: (request, response) => cutLater(response, {}, () => response.end()),
	cut: (request, response) => { cut(); response.end(); },

	upload: (request, response) => {
		upload = 'waiting';
		request.on('data', () => upload = 'begun').on('error', () => {});
		request.on('aborted', () => upload = 'aborted').on('end', () => {
			upload = request.aborted ? 'aborted' : 'whole';
			response.end();
		});
	},
	uploaded: (request, response) => response.end(upload),

	headers: (request, response, count, size) => response.writeHead(200,
		Object.fromEntries(Array.from({length: count}, (_, i) => [`x-${i}`, 'v'.repeat(size)]))).end('ok\n'),
	zeros: (request, response, size) => response.end(Buffer.alloc(size)),
	crowd: (request, response, count) => {
		if (crowd.push(response) === count)
			crowd.splice(0).forEach(each => each.end('ok\n'));
	},
	hints: (request, response) => { response.writeEarlyHints({link: '</a>; rel=preload'}); response.end('ok\n'); },
	trailers: (request, response) => { response.write('ok\n'); response.addTrailers({'x-sum': '1'}); response.end(); },
	status: (request, response, status) => response.writeHead(status).end(),
	'odd-name': raw('HTTP/1.1 200 OK\r\nodd(name): 1\r\ncontent-length: 3\r\n\r\nok\n'),
	'odd-value': raw('HTTP/1.1 299 Gr\xfc\xdfe\r\nx-name: caf\xe9\r\nx-empty:\r\ncontent-length: 3\r\n\r\nok\n'),
	'until-closed': raw('HTTP/1.0 200 OK\r\n\r\nok\n'),
};

function echo(request, response) {
	const chunks = [];
	const headers = request.rawHeaders.flatMap((name, i, all) => i % 2 || !/^x-/i.test(name) ? [] : [name.toLowerCase(), all[i + 1]]);

	request.on('data', chunk => chunks.push(chunk)).on('end', () => response.end(JSON.stringify(
		{method: request.method, path: request.url, headers, body: Buffer.concat(chunks).toString('base64')}) + '\n'));
}

function answer(request, response) {
	const [, name, ...numbers] = request.url.split('/');

	(routes[name] ?? echo)(request, response, ...numbers.map(Number));
}

const mirror = socket => socket.on('error', () => {}).once('data', bytes => socket.end(
	Buffer.concat([Buffer.from('HTTP/1.0 200 OK\r\n\r\n'), bytes])));

const upgrade = (request, socket) => socket.end(
	`HTTP/1.1 101 Switching Protocols\r\nupgrade: ${request.headers.upgrade}\r\nconnection: upgrade\r\n\r\nupgraded\n`);

for (const [port, server] of [
	[80, require('http').createServer({...limits, insecureHTTPParser: true}, answer)],
	[8080, require('net').createServer(mirror)],
	[8444, require('tls').createServer(tls, mirror)],
	[8443, require('https').createServer({...tls, ...limits, insecureHTTPParser: true}, answer)],
	[9443, require('http2').createSecureServer({...tls, ...limits, maxSessionMemory: 1000}, answer)],
	[443, require('http2').createSecureServer({...tls, ...limits, allowHTTP1: true}, answer)],
])
	server.on('upgrade', upgrade).on('sessionError', () => {}).listen({port, backlog: 4096});
