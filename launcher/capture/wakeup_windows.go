package capture

// WatchStatusRequests returns nil, so the monitor finds a request at its next poll.
func (r Run) WatchStatusRequests() <-chan struct{} { return nil }

func (r Run) wakeMonitor() {}
