import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;

/** Runs the steps in its arguments in order, so that a test can observe a launch from inside the JVM. */
public class ScriptedApp {
    static final BufferedReader stdin = new BufferedReader(new InputStreamReader(System.in));
    static final List<Object> retained = new ArrayList<>();
    static volatile Object sink;

    public static void main(String[] args) throws Exception {
        for (String arg : args) {
            String[] step = arg.split("=", 2);
            runStep(step[0], step.length > 1 ? step[1] : "", args);
        }
    }

    static void runStep(String action, String value, String[] args) throws Exception {
        switch (action) {
            case "ready": System.out.println("ready " + ManagementFactory.getRuntimeMXBean().getName().split("@")[0]); break;
            case "read": System.out.println("read " + stdin.readLine()); break;
            case "sleep": Thread.sleep(Long.parseLong(value)); break;
            case "exit": System.exit(Integer.parseInt(value)); break;
            case "describe": describeProcess(args); break;
            case "write": try (FileOutputStream out = new FileOutputStream(value, true)) { out.write("written\n".getBytes()); } break;
            case "close": System.out.close(); break;
            case "closeStderr": System.err.close(); break;
            case "map": mapFile(Integer.parseInt(value)); break;
            case "verbose": ManagementFactory.getMemoryMXBean().setVerbose(true); break;
            case "inputs": System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments()); break;
            case "trap": sun.misc.Signal.handle(new sun.misc.Signal(value), s -> System.out.println("got " + s.getName())); break;
            case "hook": Runtime.getRuntime().addShutdownHook(new Thread(() -> sleepThenPrint(Long.parseLong(value)))); break;
            case "collect": forceCollections(Long.parseLong(value)); break;
            case "allocate": for (int i = Integer.parseInt(value) * 64; i > 0; i--) sink = new byte[16384]; break;
            case "gc": System.gc(); break;
            case "count": System.out.println("collections " + countCollections()); break;
            case "direct": for (int i = Integer.parseInt(value); i > 0; i--) retained.add(ByteBuffer.allocateDirect(1 << 20)); break;
            case "retain": for (int i = Integer.parseInt(value) * 16; i > 0; i--) retained.add(new long[8190]); break;
            case "oversize": try { sink = new byte[Integer.parseInt(value) << 20]; } catch (OutOfMemoryError e) { System.out.println("caught"); } break;
            case "throw": for (int i = Integer.parseInt(value); i > 0; i--) try { Integer.parseInt("secret-message"); } catch (RuntimeException e) { sink = e; } break;
            case "crash": writeToNullAddress(); break;
            case "thrash": thrashHeap(); break;
            case "threads": exhaustThreads(); break;
            case "shell": new ProcessBuilder("/bin/sh", "-c", value).inheritIO().start().waitFor(); break;
            case "clone": startClone(value.split(" ")); break;
            default: // an argument that is only there to be described
        }
    }

    /** Maps a sparse file of the given size and reads every page, as a search index does. */
    static void mapFile(int megabytes) throws Exception {
        try (java.io.RandomAccessFile file = new java.io.RandomAccessFile("mapped", "rw")) {
            file.setLength((long) megabytes << 20);
            retained.add(file.getChannel().map(java.nio.channels.FileChannel.MapMode.READ_ONLY, 0, file.length()).load());
        }
    }

    static void writeToNullAddress() throws Exception {
        java.lang.reflect.Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        field.setAccessible(true);
        field.getType().getMethod("putAddress", long.class, long.class).invoke(field.get(null), 0L, 0L);
    }

    static void sleepThenPrint(long millis) {
        try { Thread.sleep(millis); } catch (InterruptedException e) { return; }
        System.out.println("hook done");
    }

    static long countCollections() {
        long sum = 0;
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) sum += bean.getCollectionCount();
        return sum;
    }

    /** Allocates until the JVM has run count more collections. */
    static void forceCollections(long count) {
        for (long goal = countCollections() + count; countCollections() < goal; ) {
            for (int i = 0; i < 16; i++) sink = new byte[16384];
        }
    }

    /** Prints the state that the process inherited. */
    static void describeProcess(String[] args) throws Exception {
        System.out.println(Arrays.toString(args) + "\n" + new TreeMap<>(System.getenv()) + "\n" + new File(".").getCanonicalPath());
        for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
            if (line.matches("(Name|Umask|SigIgn|SigBlk|NSpgid|NSsid):.*")) System.out.println(line);
        }
        // The JVM raises its own limit of open files unless -XX:-MaxFDLimit is given.
        System.out.println(new String(Files.readAllBytes(Paths.get("/proc/self/limits"))));
        for (int fd = 0; fd < 64; fd++) {
            File open = new File("/proc/self/fd/" + fd);
            String target = open.exists() ? Files.readSymbolicLink(open.toPath()).toString() : "";
            if (target.contains("inherited") || target.endsWith(".run") || target.startsWith("pipe")) {
                System.out.println(fd + " " + target.replaceAll("\\[\\d+]", ""));
            }
        }
    }

    /** Fills the heap, and keeps allocating in the remaining free space. */
    static void thrashHeap() {
        java.util.LinkedList<byte[]> ballast = new java.util.LinkedList<>();
        try {
            while (true) ballast.add(new byte[64]);
        } catch (OutOfMemoryError full) {
            for (int i = 0; i < 1000; i++) ballast.removeLast();
        }
        while (!ballast.isEmpty()) sink = new byte[64];
    }

    /** Starts idle threads until the system allows no more. */
    static void exhaustThreads() {
        try {
            for (int i = 0; i < 200; i++) {
                Thread idle = new Thread(() -> sleepThenPrint(Long.MAX_VALUE));
                idle.setDaemon(true);
                idle.start();
            }
        } catch (OutOfMemoryError e) {
            System.out.println("exhausted");
        }
    }

    /** Runs a child JVM with this one's options, as build tools and restarters do. */
    static void startClone(String[] steps) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(System.getProperty("java.home") + "/bin/java");
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(Arrays.asList("-cp", System.getProperty("java.class.path"), "ScriptedApp"));
        command.addAll(Arrays.asList(steps));
        System.out.println("clone exit " + new ProcessBuilder(command).inheritIO().start().waitFor());
    }
}
