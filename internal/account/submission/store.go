// Package submission stores the answers to forms, so that each is carried out once, and forms that wait for a sign-in.
// All of it is encrypted with secrets that only the sender's browser has.
package submission

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/gob"
	"time"

	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// Store is shared by all servers, through the database.
type Store struct {
	q   *db.Queries
	now func() time.Time
}

// New returns a store.
func New(database *postgres.DB, now func() time.Time) *Store {
	return &Store{q: db.New(database.Pool), now: now}
}

// Sealed is a value that only the holder of a secret can read.
type Sealed []byte

// Seal encrypts a value. The secret must hold enough chance that it cannot be guessed.
func Seal[T any](value T, secret []byte) (Sealed, error) {
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(value); err != nil {
		return nil, err
	}
	gcm, err := cipherOf(secret)
	if err != nil {
		return nil, err
	}
	return gcm.Seal(nil, nil, plain.Bytes(), nil), nil //nolint:gosec // This cipher draws its own random nonce.
}

// Open reports false if nothing was sealed with this secret.
func Open[T any](sealed Sealed, secret []byte) (value T, opened bool) {
	gcm, err := cipherOf(secret)
	if err != nil {
		return value, false
	}
	plain, err := gcm.Open(nil, nil, sealed, nil)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(plain)).Decode(&value)
	}
	return value, err == nil
}

func cipherOf(secret []byte) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, secret, nil, "form", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
