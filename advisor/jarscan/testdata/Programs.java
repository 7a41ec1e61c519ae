import java.lang.reflect.*;
import java.net.URLClassLoader;
import java.util.concurrent.Callable;

/** Runs each program named in the arguments, and prints the names of those that throw. All of them work on JDK 8. */
public class Programs {
    public static void main(String[] names) {
        for (String name : names) {
            try {
                ((Callable<?>) Class.forName(name).getDeclaredConstructor().newInstance()).call();
            } catch (Throwable e) {
                System.out.println(name);
            }
        }
    }
}

class Jaxb implements Callable<Object> {
    public Object call() { return javax.xml.bind.DatatypeConverter.printInt(1); }
    public static void main(String[] args) { new Jaxb().call(); }
}

class Base64Subclass extends sun.misc.BASE64Encoder implements Callable<Object> {
    public Object call() { return null; }
}

class Packer implements Callable<Object> {
    public Object call() { return java.util.jar.Pack200.newPacker(); }
}

class RemovedMethod implements Callable<Object> {
    public Object call() { Runtime.getRuntime().traceInstructions(false); return null; }
}

class InternalPackage implements Callable<Object> {
    public Object call() throws Exception { return new sun.security.x509.X500Name("CN=a"); }
}

class PrivateField implements Callable<Object> {
    public Object call() throws Exception {
        Field field = String.class.getDeclaredField("value");
        field.setAccessible(true);
        return field;
    }
}

class PrivateMethodByName implements Callable<Object> {
    public Object call() {
        try {
            Class<?> type = Class.forName("java.net.URLClassLoader");
            Method method = type.getDeclaredMethod("addURL", java.net.URL.class);
            method.setAccessible(true);
            return method;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}

class PrivateConstructor implements Callable<Object> {
    public Object call() throws Exception {
        Constructor<?> constructor = java.lang.invoke.MethodHandles.Lookup.class.getDeclaredConstructor(Class.class);
        constructor.setAccessible(true);
        return constructor;
    }
}

class FilteredField implements Callable<Object> {
    public Object call() throws Exception {
        Field field = Field.class.getDeclaredField("modifiers");
        field.setAccessible(true);
        return field;
    }
}

class InheritedStop implements Callable<Object> {
    static class Worker extends Thread {}
    public Object call() { new Worker().stop(); return null; }
}

class SuspendReference implements Callable<Object> {
    public Object call() { Runnable suspend = new Thread()::suspend; suspend.run(); return null; }
}

class SubjectLookup implements Callable<Object> {
    public Object call() { return javax.security.auth.Subject.getSubject(java.security.AccessController.getContext()); }
}

class LoaderCast implements Callable<Object> {
    public Object call() throws Exception {
        try (java.io.Reader reader = new java.io.StringReader("")) {
            ClassLoader loader = ClassLoader.getSystemClassLoader();
            return ((URLClassLoader) loader).getURLs();
        }
    }
}

class ScriptLookup implements Callable<Object> {
    public Object call() { return new javax.script.ScriptEngineManager().getEngineByName("JavaScript").getFactory(); }
}

class GuardedClass implements Callable<Object> {
    public Object call() {
        try {
            return javax.xml.bind.DatatypeConverter.printInt(1);
        } catch (LinkageError e) {
            return null;
        }
    }
}

class GuardedReflection implements Callable<Object> {
    public Object call() {
        try {
            java.util.ArrayList.class.getDeclaredField("elementData").setAccessible(true);
        } catch (Exception e) {
            e.getMessage();
        }
        if (System.nanoTime() == 0) {
            throw new IllegalStateException();
        }
        return null;
    }
}

class GuardedByCaller implements Callable<Object> {
    private static Object encode() { return new sun.misc.BASE64Encoder().encode(new byte[1]); }
    private static Object open() {
        return java.security.AccessController.doPrivileged(new java.security.PrivilegedAction<Object>() {
            public Object run() {
                try {
                    String.class.getDeclaredField("value").setAccessible(true);
                    return null;
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            }
        });
    }
    static class Fallback {
        static Object encode() { return "AA=="; }
    }
    public Object call() {
        try {
            return open() + "" + encode();
        } catch (Throwable e) {
            return Fallback.encode();
        }
    }
}

class GuardedByOneCaller implements Callable<Object> {
    private static Object encode() { return new sun.misc.BASE64Encoder().encode(new byte[1]); }
    public Object call() {
        try {
            return encode();
        } catch (Throwable e) {
            return encode();
        }
    }
}

class DeferredFailure implements Callable<Object> {
    static Throwable failure;
    static {
        try {
            open();
        } catch (Throwable e) {
            failure = e;
        }
    }
    private static void open() throws Exception { String.class.getDeclaredField("value").setAccessible(true); }
    public Object call() {
        if (failure != null) throw new IllegalStateException(failure);
        return null;
    }
}

class TestedLoaderCast implements Callable<Object> {
    public Object call() {
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        return loader instanceof URLClassLoader ? ((URLClassLoader) loader).getURLs() : null;
    }
}

class PublicMethod implements Callable<Object> {
    public Object call() throws Exception { String.class.getDeclaredMethod("isEmpty").setAccessible(true); return null; }
}

class UnsafeOffset implements Callable<Object> {
    public Object call() throws Exception {
        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return ((sun.misc.Unsafe) field.get(null)).objectFieldOffset(java.nio.Buffer.class.getDeclaredField("address"));
    }
    native void unused();
}

class UnrelatedStop implements Callable<Object> {
    void stop() {}
    public Object call() { stop(); return java.nio.ByteBuffer.allocate(1).flip(); }
}

/** The version checks of ASM and Byte Buddy, as their class files have them. */
class ClassReader {
    ClassReader() { if (readShort(6) > 61) throw new IllegalArgumentException(); }
    short readShort(int offset) { return 0; }
}

class ClassFileVersion {
    static Object JAVA_V9, JAVA_V21;
}

class ReaderUser {
    Object reader = new ClassReader();
}
