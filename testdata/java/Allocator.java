import java.lang.management.ManagementFactory;
import java.util.Random;

/** Allocates 500 MB in small arrays, of which 20 MB stay live, then prints the JVM's own count of the bytes. */
public class Allocator {
    public static void main(String[] args) {
        Random random = new Random(1);
        byte[][] kept = new byte[40000][];
        for (int i = 0; i < 1000000; i++) {
            kept[i % 10 == 0 ? random.nextInt(kept.length) : 0] = new byte[500];
        }
        System.gc(); // makes the log include the last allocations
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        System.out.println(threads.getThreadAllocatedBytes(Thread.currentThread().getId()));
    }
}
