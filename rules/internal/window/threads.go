package window

import "jvet/advisor/evidence"

// minCommonNameRatio is the fraction of the threads from which a name identifies their source. Heuristic.
const minCommonNameRatio = 0.3

// DescribeThreadNames returns a sentence with the name that most threads have, if there is one.
func DescribeThreadNames(w *Window) evidence.Text {
	threads := w.Run.Threads
	// Older JDKs leave each thread with the name of the executable.
	if threads.CommonName == "" || threads.CommonName == "java" || threads.CommonNameRatio < minCommonNameRatio {
		return evidence.Text{}
	}
	return evidence.Format("%s of them are named %s.", evidence.Ratio("thread_name", threads.CommonNameRatio), evidence.Name("thread_name", threads.CommonName))
}
