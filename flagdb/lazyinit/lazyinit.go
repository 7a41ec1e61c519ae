// Package lazyinit defers the initialization of six libraries until their first use. They compile regular expressions
// and build tables, which would delay every launch by a millisecond. See docs/process.md.
package lazyinit

import (
	"sync"
	"unsafe"
)

// Library is a module whose init functions may not have run yet.
type Library struct {
	once  sync.Once
	tasks []*initTask // in dependency order
}

// The deferred libraries. Code that uses one must call its Init first.
var (
	Compress Library // github.com/klauspost/compress
	Semver   Library // github.com/Masterminds/semver
	Shell    Library // mvdan.cc/sh
	TOML     Library // github.com/BurntSushi/toml
	XZ       Library // github.com/ulikunitz/xz
	YAML     Library // go.yaml.in/yaml
)

// Init runs the library's init functions, once.
func (l *Library) Init() {
	l.once.Do(func() {
		for _, task := range l.tasks {
			addresses := task.listAddresses()
			for index := range addresses {
				closure := &addresses[index] // a func value points to its code address
				(*(*func())(unsafe.Pointer(&closure)))()
			}
		}
	})
}

// initTask is runtime.initTask, the init functions of one package. funcCount code addresses follow it.
type initTask struct{ state, funcCount uint32 }

func (t *initTask) listAddresses() []uintptr {
	return unsafe.Slice((*uintptr)(unsafe.Add(unsafe.Pointer(t), unsafe.Sizeof(*t))), t.funcCount)
}

// deferTasks makes the runtime skip the tasks that it has not run yet. The task of a package that is not linked is zero.
func (l *Library) deferTasks(tasks ...*initTask) {
	const pending, done = 0, 2
	for _, task := range tasks {
		if task.state == pending && task.funcCount > 0 {
			task.state, l.tasks = done, append(l.tasks, task)
		}
	}
}
