package table

import (
	"bytes"
	"math/big"
	"strconv"
	"strings"
)

// A Sum is an exact total of decimal numbers. The zero value is 0.
type Sum struct {
	units big.Int // of 10^-scale
	scale int
}

// An Adder adds numbers to a [Sum]. It reuses its buffers, so adding does not allocate.
type Adder struct{ term, scratch big.Int }

// Add adds a finite number, in Postgres's text form, to s.
func (a *Adder) Add(s *Sum, number []byte) {
	scale := 0
	if e := bytes.IndexByte(number, 'e'); e >= 0 {
		exponent, _ := strconv.Atoi(string(number[e+1:]))
		number, scale = number[:e], -exponent
	}
	a.term.SetUint64(0)
	digits, unit := uint64(0), uint64(1)
	for i, b := range number {
		switch {
		case b == '.':
			scale += len(number) - i - 1
		case b != '-':
			digits, unit = digits*10+uint64(b-'0'), unit*10
		}
		if unit == 1e18 || i == len(number)-1 {
			a.term.Mul(&a.term, a.scratch.SetUint64(unit))
			a.term.Add(&a.term, a.scratch.SetUint64(digits))
			digits, unit = 0, 1
		}
	}
	if number[0] == '-' {
		a.term.Neg(&a.term)
	}
	a.multiplyByPowerOfTen(&s.units, scale-s.scale)
	a.multiplyByPowerOfTen(&a.term, s.scale-scale)
	s.scale = max(s.scale, scale)
	s.units.Add(&s.units, &a.term)
}

func (a *Adder) multiplyByPowerOfTen(n *big.Int, exponent int) {
	for range exponent {
		n.Mul(n, a.scratch.SetUint64(10))
	}
}

func (s *Sum) divide(n int) *big.Rat {
	divisor := big.NewInt(int64(n))
	new(Adder).multiplyByPowerOfTen(divisor, s.scale)
	return new(big.Rat).SetFrac(&s.units, divisor)
}

// String returns the sum with the largest scale of its terms.
func (s *Sum) String() string { return s.divide(1).FloatString(s.scale) }

// Mean returns the sum divided by n, rounded to six more decimal places than the terms had.
func (s *Sum) Mean(n int) string {
	return strings.TrimSuffix(strings.TrimRight(s.divide(n).FloatString(s.scale+6), "0"), ".")
}
