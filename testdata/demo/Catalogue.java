import java.util.Arrays;

/** Keeps about 45 MB of products in memory, and replaces a few while it serves requests for the number of seconds in its argument. */
public class Catalogue {
    static volatile Object response;

    public static void main(String[] args) {
        byte[][] products = new byte[330_000][];
        Arrays.setAll(products, i -> new byte[120]);
        long deadline = System.nanoTime() + (args.length > 0 ? Long.parseLong(args[0]) : 2) * 1_000_000_000L;
        int requestCount = 0;
        for (; System.nanoTime() < deadline; requestCount++) {
            response = new byte[1024];
            if (requestCount % 200 == 0) {
                products[requestCount / 200 % products.length] = new byte[120];
            }
        }
        System.out.printf("served %,d requests%n", requestCount);
    }
}
