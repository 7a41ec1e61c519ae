package api

import "testing"

func TestLookupReleases(t *testing.T) {
	table := Load()
	lookupMember := func(class, name, descriptor string) Releases {
		return table.LookupMember(table.LookupClass(class), name, descriptor)
	}
	hidden, _ := table.LookupClass("java/lang/String").LookupHiddenName("coder")
	for name, test := range map[string]struct {
		releases    Releases
		first, last int
	}{
		"internal class":                   {table.LookupClass("sun/misc/BASE64Encoder").Releases, 8, 8},
		"removed in an unmeasured release": {table.LookupClass("java/util/jar/Pack200").Releases, 8, 13},
		"added in an unmeasured release":   {table.LookupClass("java/lang/Record").Releases, 14, Newest},
		"covariant method":                 {lookupMember("java/nio/ByteBuffer", "flip", "()Ljava/nio/ByteBuffer;"), 9, Newest},
		"inherited method":                 {lookupMember("java/nio/ByteBuffer", "flip", "()Ljava/nio/Buffer;"), 8, Newest},
		"inherited removed method":         {lookupMember("java/util/concurrent/ForkJoinWorkerThread", "suspend", "()V"), 8, 22},
		"private field":                    {hidden, 9, Newest},
	} {
		if first, last := test.releases.First(), test.releases.Last(); first != test.first || last != test.last {
			t.Errorf("%s: got %d-%d, expected %d-%d", name, first, last, test.first, test.last)
		}
	}
	if table.LookupClass("java/lang/").Releases != 0 || lookupMember("java/lang/String", "ength", "()I") != 0 {
		t.Error("a package or the end of a name was found")
	}
}

func TestLookupPackage(t *testing.T) {
	table := Load()
	for name, expected := range map[string]Package{
		"java/lang": {"java.base", true, false}, "sun/misc": {"jdk.unsupported", true, true}, "sun/nio/ch": {"java.base", false, false}, "javax/xml/bind": {},
	} {
		if actual := table.LookupPackage(name, 17); actual != expected {
			t.Errorf("%s: got %+v, expected %+v", name, actual, expected)
		}
	}
}
