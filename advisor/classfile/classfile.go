// Package classfile reads Java class files (JVMS chapter 4) without copying or allocating per class.
//
// Parse validates the file's structure. It does not validate the indexes inside constants and instructions:
// an accessor returns a zero value for an index that is out of range or refers to a constant of another kind.
package classfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
)

// The errors of Parse.
var (
	ErrNotClass  = errors.New("not a class file")
	ErrTruncated = errors.New("the class file is truncated")
)

// Version is the format version of a class file.
type Version struct{ Major, Minor uint16 }

// majorOffset is the difference between a major version and its Java release: 52 is Java 8.
const majorOffset = 44

// Release returns the oldest Java release that loads the version.
func (v Version) Release() int { return int(v.Major) - majorOffset }

// IsPreview reports whether the class depends on the preview features of its release.
func (v Version) IsPreview() bool { return v.Minor == 0xffff && v.Release() >= 12 }

// Access is a set of access flags.
type Access uint16

// The access flags that callers test.
const (
	Public    Access = 0x0001
	Private   Access = 0x0002
	Protected Access = 0x0004
	Static    Access = 0x0008
	Native    Access = 0x0100
	Synthetic Access = 0x1000
)

// Member is a field or a method. Its slices point into the parsed data.
type Member struct {
	Access           Access
	Name, Descriptor []byte
	attributes       []byte
}

// Class is a parsed class file. It refers to the parsed data, and may be reused for another Parse.
type Class struct {
	Version Version
	Access  Access
	// Name is the internal name, such as java/lang/String.
	Name []byte
	// Supertypes contains the superclass, if there is one, followed by the interfaces.
	Supertypes [][]byte
	// HasNativeMethod is set if one of the methods is native.
	HasNativeMethod bool

	data    []byte
	offsets []uint32 // of each constant's tag; 0 for an unusable index
	// groupIndexes contains one row per Group, with groupSizes[group] indexes at its start.
	groupIndexes                []Index
	groupSizes                  [groupCount]int
	fields, methods, attributes []byte // each list starts with its count
}

// Parse replaces c with the class in data.
func (c *Class) Parse(data []byte) error {
	*c = Class{data: data, offsets: c.offsets[:0], groupIndexes: c.groupIndexes[:0], Supertypes: c.Supertypes[:0]}
	r := reader{data: data}
	if r.readUint32() != 0xCAFEBABE {
		return ErrNotClass
	}
	c.Version.Minor, c.Version.Major = r.readUint16(), r.readUint16()
	if err := c.parseConstants(&r); err != nil {
		return err
	}
	c.Access, c.Name = Access(r.readUint16()), c.ClassName(r.readIndex())
	if superclass := c.ClassName(r.readIndex()); superclass != nil {
		c.Supertypes = append(c.Supertypes, superclass)
	}
	for count := r.readUint16(); count > 0 && !r.isTruncated; count-- {
		c.Supertypes = append(c.Supertypes, c.ClassName(r.readIndex()))
	}
	var methodAccess Access
	c.fields, _ = r.readMembers()
	c.methods, methodAccess = r.readMembers()
	c.attributes, c.HasNativeMethod = r.readAttributes(), methodAccess&Native != 0
	if r.isTruncated {
		return ErrTruncated
	}
	return nil
}

// parseConstants uses tables instead of a switch on the tag, which the CPU would mispredict for most constants.
func (c *Class) parseConstants(r *reader) error {
	count := max(1, int(r.readUint16()))
	data, offset := r.data, r.offset
	offsets, indexes := slices.Grow(c.offsets, count)[:count], slices.Grow(c.groupIndexes, groupCount*count)[:groupCount*count]
	clear(offsets)
	for index := 1; index < count; index++ {
		if offset+3 > len(data) { // the size of the smallest constant
			return ErrTruncated
		}
		header := data[offset : offset+3]
		tag, layout := Tag(header[0]), constantLayouts[header[0]]
		offsets[index] = uint32(offset)
		indexes[int(layout.group)*count+c.groupSizes[layout.group]] = Index(index)
		c.groupSizes[layout.group]++
		offset += int(layout.size) + int(binary.BigEndian.Uint16(header[1:])&layout.lengthMask)
		if layout.size == 0 {
			return fmt.Errorf("constant %d has the unknown tag %d", index, tag)
		} else if tag == tagLong || tag == tagDouble {
			index++
		}
	}
	if offset > len(data) {
		return ErrTruncated
	}
	r.offset, c.offsets, c.groupIndexes = offset, offsets, indexes
	return nil
}

// Fields yields the declared fields.
func (c *Class) Fields() iter.Seq[Member] { return c.decodeMembers(c.fields) }

// Methods yields the declared methods.
func (c *Class) Methods() iter.Seq[Member] { return c.decodeMembers(c.methods) }

func (c *Class) decodeMembers(list []byte) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		r := reader{data: list}
		for count := r.readUint16(); count > 0 && !r.isTruncated; count-- {
			if !yield(Member{Access(r.readUint16()), c.Text(r.readIndex()), c.Text(r.readIndex()), r.readAttributes()}) {
				return
			}
		}
	}
}

// findAttribute returns the content of the attribute name in a list from readAttributes, or nil.
func (c *Class) findAttribute(attributes []byte, name string) []byte {
	r := reader{data: attributes}
	for count := r.readUint16(); count > 0 && !r.isTruncated; count-- {
		if nameIndex, content := r.readIndex(), r.readBytes(r.readUint32()); string(c.Text(nameIndex)) == name {
			return content
		}
	}
	return nil
}

// reader reads big-endian values. Past the end of data it returns zero values and sets isTruncated.
type reader struct {
	data        []byte
	offset      int
	isTruncated bool
}

func (r *reader) readBytes(size uint32) []byte {
	if uint64(size) > uint64(len(r.data)-r.offset) {
		r.offset, r.isTruncated = len(r.data), true
		return nil
	}
	r.offset += int(size)
	return r.data[r.offset-int(size) : r.offset]
}

func (r *reader) readUint16() uint16 {
	if bytes := r.readBytes(2); bytes != nil {
		return binary.BigEndian.Uint16(bytes)
	}
	return 0
}

func (r *reader) readUint32() uint32 {
	if bytes := r.readBytes(4); bytes != nil {
		return binary.BigEndian.Uint32(bytes)
	}
	return 0
}

func (r *reader) readIndex() Index { return Index(r.readUint16()) }

// readMembers returns a list of fields or methods, including its count, and the union of their access flags.
func (r *reader) readMembers() (list []byte, access Access) {
	start := r.offset
	for count := r.readUint16(); count > 0 && !r.isTruncated; count-- {
		access |= Access(r.readUint16())
		r.readUint32() // the name and the descriptor
		r.readAttributes()
	}
	return r.data[start:r.offset], access
}

// readAttributes returns a list of attributes, including its count.
func (r *reader) readAttributes() []byte {
	start := r.offset
	for count := r.readUint16(); count > 0 && !r.isTruncated; count-- {
		r.readIndex()
		r.readBytes(r.readUint32())
	}
	return r.data[start:r.offset]
}
