package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/joho/godotenv"
)

// Load parses the process's environment and ./.env.
func Load() (Config, error) {
	env, err := Environment()
	if err != nil {
		return Config{}, err
	}
	return Parse(env)
}

// Environment returns the variables of ./.env, if it exists, overridden by the process's environment.
func Environment() (map[string]string, error) {
	text, err := os.ReadFile(".env")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read .env: %w", err)
	}
	normalizer := strings.NewReplacer("\uFEFF", "", "\r\n", "\n", "\r", "\n")
	env, err := godotenv.Unmarshal(normalizer.Replace(string(text)))
	if err != nil {
		// The library's error quotes the rest of the file, including secrets.
		return nil, errors.New(
			"cannot read .env: each line must be NAME=value or a # comment, in UTF-8, with its quotes closed")
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return env, nil
}
