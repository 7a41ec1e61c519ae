/** Counts its runs in the file runs.txt, and fails under the collector that its argument names. */
public class FailUnderCollector {
    public static void main(String[] args) throws Exception {
        try (java.io.Writer runs = new java.io.FileWriter("runs.txt", true)) {
            runs.write("run\n");
        }
        for (String option : java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            if (option.contains(args[0])) System.exit(7);
        }
        if (args.length > 1) Thread.sleep(Long.parseLong(args[1]));
    }
}
