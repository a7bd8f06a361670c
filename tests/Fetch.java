// java Fetch.java URL: prints the answer to a request that has $TOKEN as its X-Api-Key.
public class Fetch {
	public static void main(String[] arguments) throws Exception {
		var connection = java.net.URI.create(arguments[0]).toURL().openConnection();

		connection.setRequestProperty("X-Api-Key", System.getenv("TOKEN"));
		connection.getInputStream().transferTo(System.out);
	}
}
