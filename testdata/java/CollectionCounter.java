import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Random;

/**
 * Provokes every kind of collection in a heap of 32 MB, then prints the JVM's own count for each collector.
 * The argument is the number of blocks to allocate.
 */
public class CollectionCounter {
    static Object sink;

    public static void main(String[] args) {
        java.util.List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
        int blocks = Integer.parseInt(args[0]);
        Random random = new Random(1);
        byte[][] kept = new byte[700][];
        for (int i = 1; i <= blocks; i++) {
            byte[] block = new byte[i % 1500 == 0 ? 1500000 : 8192 + random.nextInt(16384)];
            sink = block;
            if (i % 4 == 0 && block.length < 100000) kept[random.nextInt(kept.length)] = block;
            if (i == blocks / 2) System.gc();
        }
        System.gc(); // frees eden, so that no collection follows the counting
        for (GarbageCollectorMXBean collector : collectors) {
            System.err.println("counted " + collector.getName() + ": " + collector.getCollectionCount());
        }
        Runtime.getRuntime().halt(0);
    }
}
