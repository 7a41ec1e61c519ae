import java.io.File;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.ProtectionDomain;

/** Prints a constant that tests patch in the class file. With an argument, it prints that of the copy in the named jar instead. */
public class Versioned {
    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            ClassLoader loader = new URLClassLoader(new URL[] {new File(args[0]).toURI().toURL()}, null);
            loader.loadClass("Versioned").getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        } else {
            System.out.println("version 1" + (Versioned.class.getSigners() != null ? " signed" : ""));
        }
    }

    /** Reports the loading of the main class, as an agent that instruments it must observe. */
    public static class Agent implements ClassFileTransformer {
        public static void premain(String options, Instrumentation instrumentation) { instrumentation.addTransformer(new Agent()); }

        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] content) {
            if ("Versioned".equals(name)) System.out.println("agent saw the class");
            return null;
        }
    }
}
