package bytecode

import "jvet/flagdb/match"

// findRemedy returns the sentence that says what replaces a class or member of the JDK.
// The artifacts are the last release lines that keep the javax packages.
func findRemedy(subject string) string {
	for _, remedy := range []struct {
		prefixes []string
		text     string
	}{
		{[]string{"javax.xml.bind."}, "Add jakarta.xml.bind:jakarta.xml.bind-api:2.3.3 and org.glassfish.jaxb:jaxb-runtime:2.3.9; later versions use the jakarta packages."},
		{[]string{"com.sun.xml.internal.bind.", "com.sun.istack.internal."}, "Add org.glassfish.jaxb:jaxb-runtime:2.3.9, whose packages have no .internal."},
		{[]string{"javax.xml.ws.", "javax.jws.", "com.sun.xml.internal.ws."}, "Add com.sun.xml.ws:jaxws-rt:2.3.7."},
		{[]string{"javax.xml.soap.", "com.sun.xml.internal.messaging."}, "Add com.sun.xml.messaging.saaj:saaj-impl:1.5.3."},
		{[]string{"javax.activation."}, "Add com.sun.activation:jakarta.activation:1.2.2."},
		{[]string{"javax.annotation."}, "Add jakarta.annotation:jakarta.annotation-api:1.3.5; without it, the annotations are silently ignored."},
		{[]string{"javax.transaction."}, "Add jakarta.transaction:jakarta.transaction-api:1.3.3."},
		{[]string{"org.omg.", "javax.rmi.", "javax.activity.", "com.sun.corba."}, "Add org.glassfish.corba:glassfish-corba-orb."},
		{[]string{"javafx."}, "Add org.openjfx:javafx-controls, or use a JDK that includes JavaFX."},
		{[]string{"jdk.nashorn."}, "Add org.openjdk.nashorn:nashorn-core, whose packages start with org.openjdk.nashorn."},
		{[]string{"java.util.jar.Pack200"}, "Use the Pack200 of org.apache.commons:commons-compress 1.21 or later."},
		{[]string{"java.security.acl."}, "Use java.security.Principal, or upgrade the library."},
		{[]string{"sun.misc.BASE64"}, "Use java.util.Base64."},
		{[]string{"sun.misc.Cleaner", "sun.nio.ch.DirectBuffer"}, "Use java.lang.ref.Cleaner, or Unsafe.invokeCleaner for a direct buffer."},
		{[]string{"sun.misc.Service"}, "Use java.util.ServiceLoader."},
		{[]string{"sun.misc.Unsafe.define"}, "Use MethodHandles.Lookup.defineClass or defineHiddenClass."},
		{[]string{"sun.reflect.Reflection"}, "Use java.lang.StackWalker."},
		{[]string{"com.sun.image.codec.jpeg."}, "Use javax.imageio.ImageIO."},
		{[]string{"com.sun.javadoc.", "com.sun.tools.doclets."}, "Use the jdk.javadoc.doclet API."},
		{[]string{"com.sun.net.ssl."}, "Use javax.net.ssl; the provider needs no registration."},
		{[]string{"java.lang.Thread.", "java.lang.ThreadGroup."}, "Use Thread.interrupt, and let the thread end itself."},
		{[]string{"javax.security.auth.Subject.getSubject"}, "Use Subject.current."},
		{[]string{"java.lang.System.setSecurityManager", "java.security.Policy."}, "The security manager has no replacement; upgrade the library, or remove the call."},
	} {
		if match.AnyPrefix(subject, remedy.prefixes...) {
			return remedy.text
		}
	}
	return "Upgrade the library, or change the code."
}
