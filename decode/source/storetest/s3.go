package storetest

import (
	"bytes"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// S3 returns a bucket in gofakes3, or in a server such as MinIO.
func S3(t *testing.T) *Bucket {
	name := newName()
	b := &Bucket{URL: "s3://" + name + "/"}
	Isolate(t, map[string]string{
		"AWS_ENDPOINT_URL":      b.endpoint(t, "PQFS_TEST_S3", gofakes3.New(s3mem.New()).Server()),
		"AWS_ACCESS_KEY_ID":     "pqfs-test",
		"AWS_SECRET_ACCESS_KEY": "pqfs-test-secret",
		"AWS_REGION":            "us-east-1",
	})
	client := S3Client(t)
	if _, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name}); err != nil {
		t.Fatal(err)
	}
	b.put = func(key string, data []byte) {
		input := &s3.PutObjectInput{Bucket: &name, Key: &key, Body: bytes.NewReader(data)}
		if _, err := client.PutObject(t.Context(), input); err != nil {
			t.Error(err)
		}
	}
	return b
}

// S3Client returns a client of the server that S3 has set up.
func S3Client(t *testing.T) *s3.Client {
	settings, err := config.LoadDefaultConfig(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return s3.NewFromConfig(settings, func(o *s3.Options) {
		o.UsePathStyle = true
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	})
}
