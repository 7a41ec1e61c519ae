package gclog

import "encoding/binary"

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// copyLowercase writes src to dst in lower case, and reports whether src contains a non-ASCII byte. It processes every
// byte of a log, so it works on 64-bit words: bytes.ToLower would allocate and take longer than parsing.
func copyLowercase(dst, src []byte) (hasNonASCII bool) {
	var combinedBits uint64
	for len(src) >= 32 && len(dst) >= 32 {
		a, b := binary.LittleEndian.Uint64(src), binary.LittleEndian.Uint64(src[8:16])
		c, d := binary.LittleEndian.Uint64(src[16:24]), binary.LittleEndian.Uint64(src[24:32])
		if (a|b|c|d)&highBits != 0 {
			combinedBits |= lowercaseBytes(dst, src[:32])
		} else {
			binary.LittleEndian.PutUint64(dst, lowercaseWord(a))
			binary.LittleEndian.PutUint64(dst[8:16], lowercaseWord(b))
			binary.LittleEndian.PutUint64(dst[16:24], lowercaseWord(c))
			binary.LittleEndian.PutUint64(dst[24:32], lowercaseWord(d))
		}
		dst, src = dst[32:], src[32:]
	}
	return (combinedBits|lowercaseBytes(dst, src))&highBits != 0
}

// lowercaseWord sets bit 0x20 in each byte of word that is in the range 'A' to 'Z'.
func lowercaseWord(word uint64) uint64 {
	return word | ((word+(0x80-'A')*lowBits)^(word+(0x7f-'Z')*lowBits))&highBits>>2
}

func lowercaseBytes(dst, src []byte) (combinedBits uint64) {
	for i, b := range src {
		if combinedBits |= uint64(b); b-'A' < 26 {
			b += 'a' - 'A'
		}
		dst[i] = b
	}
	return combinedBits
}
