package classfile

import (
	"encoding/binary"
	"iter"
)

// Opcode is the operation of an instruction. The short and wide forms of ldc, aload and astore are normalized.
type Opcode byte

// The opcodes that callers or the decoder distinguish, from JVMS 6.5.
const (
	pushZero        Opcode = 0x03
	PushByte        Opcode = 0x10
	LoadConstant    Opcode = 0x12
	loadConstantW   Opcode = 0x13
	LoadLocal       Opcode = 0x19
	loadLocal0      Opcode = 0x2a
	StoreLocal      Opcode = 0x3a
	storeLocal0     Opcode = 0x4b
	increment       Opcode = 0x84
	firstBranch     Opcode = 0x99
	IfIntLessEqual  Opcode = 0xa4
	jump            Opcode = 0xa7
	tableSwitch     Opcode = 0xaa
	lookupSwitch    Opcode = 0xab
	lastReturn      Opcode = 0xb1
	getStatic       Opcode = 0xb2
	InvokeVirtual   Opcode = 0xb6
	InvokeInterface Opcode = 0xb9
	newObject       Opcode = 0xbb
	newArray        Opcode = 0xbd
	Throw           Opcode = 0xbf
	CheckCast       Opcode = 0xc0
	InstanceOf      Opcode = 0xc1
	wide            Opcode = 0xc4
	newMultiArray   Opcode = 0xc5
	ifNull          Opcode = 0xc6
)

// instructionSizes contains the size of each opcode's instruction as a digit, in rows of 16; 0 means variable.
const instructionSizes = "1111111111111111" + "2323322222111111" + "1111111111111111" + "1111112222211111" +
	"1111111111111111" + "1111111111111111" + "1111111111111111" + "1111111111111111" +
	"1111311111111111" + "1111111113333333" + "3333333332001111" + "1133333335532311" + "3311043355"

// IsInvoke reports whether the instruction calls the method in its constant.
func (o Opcode) IsInvoke() bool { return InvokeVirtual <= o && o <= InvokeInterface }

// IsSmallInteger reports whether the instruction pushes an int from 0 to 5, or a byte.
func (o Opcode) IsSmallInteger() bool { return pushZero <= o && o <= pushZero+5 || o == PushByte }

// IsJump reports whether the instruction is a branch, a switch or a return.
func (o Opcode) IsJump() bool { return firstBranch <= o && o <= lastReturn || o >= ifNull }

// Instruction is one decoded instruction.
type Instruction struct {
	Offset  int
	Opcode  Opcode
	Operand uint16 // a constant's index, a local variable's index or an immediate byte
}

// Constant returns the class, string, field or method constant that the instruction uses, or 0.
func (i Instruction) Constant() Index {
	switch opcode := i.Opcode; {
	case getStatic <= opcode && opcode <= InvokeInterface, opcode == LoadConstant, opcode == newObject, opcode == newArray,
		opcode == CheckCast, opcode == InstanceOf, opcode == newMultiArray:
		return Index(i.Operand)
	}
	return 0
}

// Code is the body of a method.
type Code struct{ bytecode, handlers []byte }

// ReadCode returns the body of method, which is empty if the method is abstract or native.
func (c *Class) ReadCode(method Member) Code {
	r := reader{data: c.findAttribute(method.attributes, "Code")}
	r.readUint32() // max_stack and max_locals
	return Code{r.readBytes(r.readUint32()), r.readBytes(8 * uint32(r.readUint16()))}
}

// Instructions yields the instructions from offset on. It stops at an invalid one.
func (c Code) Instructions(offset int) iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		for offset := offset; offset < len(c.bytecode); {
			size := c.measureInstruction(offset)
			if size <= 0 || size > int64(len(c.bytecode)-offset) || !yield(decodeInstruction(c.bytecode[offset:][:size], offset)) {
				return
			}
			offset += int(size)
		}
	}
}

// measureInstruction returns the size of the instruction at offset, which is not positive if it is invalid.
func (c Code) measureInstruction(offset int) int64 {
	opcode := Opcode(c.bytecode[offset])
	switch {
	case int(opcode) >= len(instructionSizes):
		return 0
	case instructionSizes[opcode] != '0':
		return int64(instructionSizes[opcode] - '0')
	case opcode == wide && offset+1 < len(c.bytecode) && Opcode(c.bytecode[offset+1]) == increment:
		return 6
	case opcode == wide:
		return 4
	}
	padding := 3 - offset%4
	r := reader{data: c.bytecode, offset: offset}
	r.readBytes(uint32(1 + padding + 4)) // up to and including the default target
	first := int64(int32(r.readUint32()))
	if opcode == lookupSwitch {
		return int64(padding) + 9 + 8*first
	}
	return int64(padding) + 13 + 4*(int64(int32(r.readUint32()))-first+1)
}

func decodeInstruction(encoded []byte, offset int) Instruction {
	if Opcode(encoded[0]) == wide {
		encoded = encoded[1:]
	}
	decoded := Instruction{Offset: offset, Opcode: Opcode(encoded[0])}
	if len(encoded) == 2 {
		decoded.Operand = uint16(encoded[1])
	} else if len(encoded) > 2 {
		decoded.Operand = binary.BigEndian.Uint16(encoded[1:])
	}
	switch opcode := decoded.Opcode; {
	case opcode == loadConstantW:
		decoded.Opcode = LoadConstant
	case opcode-loadLocal0 < 4:
		decoded.Opcode, decoded.Operand = LoadLocal, uint16(opcode-loadLocal0)
	case opcode-storeLocal0 < 4:
		decoded.Opcode, decoded.Operand = StoreLocal, uint16(opcode-storeLocal0)
	}
	return decoded
}

// Handler is an entry of a method's exception table.
type Handler struct {
	Start, End, Target int   // offsets; End is exclusive
	CatchType          Index // 0 for a finally block
}

// FindHandlerEnd returns the offset at which the handler at target rejoins the normal path, which jumps over it.
// If there is no such jump, it returns the end of the method.
func (c Code) FindHandlerEnd(target int) int {
	if offset := target - 3; offset >= 0 && target <= len(c.bytecode) && Opcode(c.bytecode[offset]) == jump {
		if end := offset + int(int16(binary.BigEndian.Uint16(c.bytecode[offset+1:]))); end > target {
			return end
		}
	}
	return len(c.bytecode)
}

// Handlers yields the exception handlers in order of precedence.
func (c Code) Handlers() iter.Seq[Handler] {
	return func(yield func(Handler) bool) {
		for r := (reader{data: c.handlers}); r.offset < len(r.data); {
			if !yield(Handler{int(r.readUint16()), int(r.readUint16()), int(r.readUint16()), r.readIndex()}) {
				return
			}
		}
	}
}
