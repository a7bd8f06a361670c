// java Ordinary.java: what the tests of an ordinary project do.
import java.net.*;

public class Ordinary {
	public static void main(String[] arguments) throws Exception {
		java.nio.file.Files.delete(java.nio.file.Files.createTempFile("a", "b"));
		try (var server = new ServerSocket(0); var client = new Socket("localhost", server.getLocalPort())) {
			server.accept().getOutputStream().write(42);
			System.out.println(NetworkInterface.getByName("lo").getName() + client.getInputStream().read());
		}
	}
}
