import java.net.InetAddress;
import java.net.ServerSocket;

/** A service that needs a heap of at least args[0] MB, and listens on a loopback port until it is stopped. */
public class Listener {
    public static void main(String[] args) throws Exception {
        if (Runtime.getRuntime().maxMemory() >> 20 < Integer.parseInt(args[0])) {
            System.exit(7);
        }
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Thread.sleep(600_000);
        }
    }
}
