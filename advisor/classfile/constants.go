package classfile

import (
	"bytes"
	"encoding/binary"
)

// Index is an index into the constant pool.
type Index uint16

// Tag is the kind of a constant.
type Tag byte

// The tags, from JVMS 4.4.
const (
	tagUTF8            Tag = 1
	tagInteger         Tag = 3
	tagFloat           Tag = 4
	tagLong            Tag = 5
	tagDouble          Tag = 6
	tagClass           Tag = 7
	tagString          Tag = 8
	tagField           Tag = 9
	tagMethod          Tag = 10
	tagInterfaceMethod Tag = 11
	tagNameAndType     Tag = 12
	tagMethodHandle    Tag = 15
	tagMethodType      Tag = 16
	tagDynamic         Tag = 17
	tagInvokeDynamic   Tag = 18
	tagModule          Tag = 19
	tagPackage         Tag = 20
)

// Group is a set of kinds of constants that Parse lists.
type Group byte

// The groups.
const (
	_          Group = iota // all other constants
	Texts                   // for Text
	Classes                 // for ClassName
	References              // fields and methods, for Reference
	Signatures              // the names and descriptors of references, for SignatureName
	groupCount = 5
)

// constantLayouts is indexed by tag. A constant occupies size bytes, plus its first operand masked with lengthMask.
var constantLayouts = [256]struct {
	size       byte
	group      Group
	lengthMask uint16
}{
	tagUTF8: {3, Texts, 0xffff}, tagClass: {3, Classes, 0}, tagNameAndType: {5, Signatures, 0},
	tagField: {5, References, 0}, tagMethod: {5, References, 0}, tagInterfaceMethod: {5, References, 0},
	tagString: {size: 3}, tagMethodType: {size: 3}, tagModule: {size: 3}, tagPackage: {size: 3}, tagMethodHandle: {size: 4},
	tagInteger: {size: 5}, tagFloat: {size: 5}, tagDynamic: {size: 5}, tagInvokeDynamic: {size: 5},
	tagLong: {size: 9}, tagDouble: {size: 9},
}

// ListConstants returns the indexes of the constants in group, in ascending order.
func (c *Class) ListConstants(group Group) []Index {
	return c.groupIndexes[int(group)*len(c.offsets):][:c.groupSizes[group]]
}

// ConstantCount returns the exclusive upper bound of the indexes.
func (c *Class) ConstantCount() Index { return Index(len(c.offsets)) }

// Tag returns the kind of a constant, or 0 for an invalid index.
func (c *Class) Tag(index Index) Tag {
	if int(index) >= len(c.offsets) || c.offsets[index] == 0 {
		return 0
	}
	return Tag(c.data[c.offsets[index]])
}

// getOperand returns the 16-bit value at position in a constant, or 0 if the constant is not of the kind tag.
func (c *Class) getOperand(index Index, tag Tag, position uint32) Index {
	if c.Tag(index) != tag {
		return 0
	}
	return Index(binary.BigEndian.Uint16(c.data[c.offsets[index]+1+2*position:]))
}

// Text returns the value of a UTF-8 constant: a name, a descriptor or the content of a string.
func (c *Class) Text(index Index) []byte {
	if c.Tag(index) != tagUTF8 {
		return nil
	}
	constant := c.data[c.offsets[index]:]
	return constant[3 : 3+int(constant[1])<<8+int(constant[2])]
}

// StringValue returns the value of a string constant, in modified UTF-8.
func (c *Class) StringValue(index Index) []byte { return c.Text(c.getOperand(index, tagString, 0)) }

// ClassName returns the internal name in a class constant. For an array of objects it returns the element class.
func (c *Class) ClassName(index Index) []byte {
	name := c.Text(c.getOperand(index, tagClass, 0))
	if len(name) > 0 && name[0] == '[' && name[len(name)-1] == ';' {
		return bytes.TrimPrefix(bytes.TrimLeft(name[:len(name)-1], "["), []byte("L"))
	}
	return name
}

// Reference is a symbolic reference to a field or a method.
type Reference struct {
	Owner            Index // a class constant
	Name, Descriptor []byte
}

// Reference returns a field or method constant.
func (c *Class) Reference(index Index) Reference {
	tag := c.Tag(index)
	if tag < tagField || tag > tagInterfaceMethod {
		return Reference{}
	}
	signature := c.getOperand(index, tag, 1)
	return Reference{c.getOperand(index, tag, 0), c.Text(c.getOperand(signature, tagNameAndType, 0)), c.Text(c.getOperand(signature, tagNameAndType, 1))}
}

// ReferenceOwner returns Reference(index).Owner for an index in the group References, without decoding the rest.
func (c *Class) ReferenceOwner(index Index) Index {
	return Index(binary.BigEndian.Uint16(c.data[c.offsets[index]+1:]))
}

// SignatureName returns the name in a constant of the group Signatures.
func (c *Class) SignatureName(index Index) []byte {
	return c.Text(c.getOperand(index, tagNameAndType, 0))
}

// Module is the declaration in a module-info class. Package names are in internal form.
type Module struct {
	Name           string
	Requires       []string // without the optional (static) dependencies
	Exports, Opens []string // the packages that are exported or open to every module
}

// ReadModule returns the module declaration, or the zero value if c is not a module-info class.
func (c *Class) ReadModule() Module {
	const isStatic = 0x0040
	r := reader{data: c.findAttribute(c.attributes, "Module")}
	readName := func(tag Tag) string { return string(c.Text(c.getOperand(r.readIndex(), tag, 0))) }
	module := Module{Name: readName(tagModule)}
	r.readUint32() // flags and version
	for count := r.readUint16(); count > 0 && !r.isTruncated; count-- {
		if name, flags, _ := readName(tagModule), r.readUint16(), r.readIndex(); flags&isStatic == 0 {
			module.Requires = append(module.Requires, name)
		}
	}
	for _, packages := range []*[]string{&module.Exports, &module.Opens} {
		for count := r.readUint16(); count > 0 && !r.isTruncated; count-- {
			name, _ := readName(tagPackage), r.readUint16()
			if targets := r.readBytes(2 * uint32(r.readUint16())); len(targets) == 0 {
				*packages = append(*packages, name)
			}
		}
	}
	return module
}
