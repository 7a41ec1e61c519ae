import java.lang.management.ManagementFactory;

/** Prints the JVM's options, "--" and its own arguments, each ended by a NUL. */
public class Arguments {
    public static void main(String[] args) {
        for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            System.out.print(option + "\0");
        }
        System.out.print("--\0");
        for (String arg : args) {
            System.out.print(arg + "\0");
        }
    }
}
