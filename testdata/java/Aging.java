import java.util.HashMap;
import java.util.Map;

/** Allocates 40 million short-lived arrays of 1 KB, and keeps every hundredth in a map of 5,000 keys. */
public class Aging {
    static Object sink;

    public static void main(String[] args) {
        Map<Integer, byte[]> kept = new HashMap<>();
        for (int i = 0; i < 40000000; i++) {
            byte[] block = new byte[1024];
            sink = block;
            if (i % 100 == 0) kept.put(i / 100 % 5000, block);
        }
    }
}
