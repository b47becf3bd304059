package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"pqfs/decode/base/fault"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
)

// clients holds the S3 client, made on first use, and the regions that buckets have named.
type clients struct {
	mu      sync.Mutex
	s3      *s3.Client
	regions sync.Map
}

func (s *System) s3Client(ctx context.Context) (*s3.Client, error) {
	s.clients.mu.Lock()
	defer s.clients.mu.Unlock()
	if s.clients.s3 != nil {
		return s.clients.s3, nil
	}
	settings, err := config.LoadDefaultConfig(
		ctx,
		config.WithDefaultRegion("us-east-1"),
		config.WithLogger(logging.Nop{}),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(tuneTransport)),
	)
	if err != nil {
		return nil, fmt.Errorf("AWS configuration: %w", err)
	}
	if s.Anonymous {
		settings.Credentials = aws.AnonymousCredentials{}
	} else if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		err = fmt.Errorf("no AWS credentials: set AWS_PROFILE or AWS_ACCESS_KEY_ID (%w)", err)
		return nil, fault.SendUnsigned.For(err)
	}
	s.clients.s3 = s3.NewFromConfig(settings, func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil // other stores seldom have a host name for each bucket
		o.Retryer = aws.NopRetryer{}           // retry covers bodies that break off too
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	})
	return s.clients.s3, nil
}

type s3Location struct {
	system      *System
	bucket, key string
}

// Name is %2F for the empty name between two slashes, which S3 allows and a path does not.
func (l *s3Location) Name() string {
	whole := l.bucket + "/" + l.key
	if strings.HasSuffix(whole, "//") {
		return "%2F"
	}
	return path.Base(whole)
}

func (l *s3Location) String() string { return "s3://" + l.bucket + "/" + l.key }

// call makes one request, and a second if the bucket is in another region.
func (l *s3Location) call(ctx context.Context, request func(*s3.Client, func(*s3.Options)) error) error {
	client, err := l.system.s3Client(ctx)
	if err != nil {
		return refusal{error: err}
	}
	regions := &l.system.clients.regions
	inRegion := func(o *s3.Options) {
		if region, ok := regions.Load(l.bucket); ok {
			o.Region, _ = region.(string)
		}
	}
	for moved := false; ; moved = true {
		err = request(client, inRegion)
		if err == nil {
			return nil
		}
		response, answered := errors.AsType[*awshttp.ResponseError](err)
		if !answered || response.HTTPStatusCode() < 300 {
			return withoutURL(err)
		}
		status := response.HTTPStatusCode()
		region := response.Response.Header.Get("X-Amz-Bucket-Region")
		if !moved && region != "" && (status == http.StatusMovedPermanently || status == http.StatusBadRequest) {
			regions.Store(l.bucket, region)
			continue
		}
		if api, ok := errors.AsType[smithy.APIError](err); ok { // its message may quote credentials
			return statusError(status, " ("+api.ErrorCode()+")")
		}
		return statusError(status, "")
	}
}

func (l *s3Location) get(ctx context.Context, byteRange, tag string) (r *reply, err error) {
	input := &s3.GetObjectInput{Bucket: &l.bucket, Key: &l.key, Range: &byteRange}
	if tag != "" {
		input.IfMatch = &tag
	}
	err = l.call(ctx, func(client *s3.Client, inRegion func(*s3.Options)) error {
		out, err := client.GetObject(ctx, input, inRegion)
		if err == nil {
			r = &reply{
				body:         out.Body,
				contentRange: aws.ToString(out.ContentRange),
				length:       -1,
				tag:          aws.ToString(out.ETag),
				modified:     aws.ToTime(out.LastModified),
			}
			if out.ContentLength != nil {
				r.length = *out.ContentLength
			}
		}
		return err
	})
	return r, err
}

func (l *s3Location) Open(ctx context.Context) (Version, error) {
	if l.key == "" || strings.HasSuffix(l.key, "/") {
		return asVersion(l.list(ctx, l.key))
	}
	object, err := l.system.openRemote(ctx, l.get)
	// A key that is no object may be a prefix that was typed without its slash.
	if refusedWith(err, http.StatusNotFound, http.StatusForbidden) {
		if folder, listErr := l.list(ctx, l.key+"/"); listErr == nil {
			return folder, nil
		}
	}
	return object, err
}

// s3Member is one line of a listing.
type s3Member struct {
	key, tag string
	size     int64
	modified time.Time
}

func (l *s3Location) listPage(ctx context.Context, input *s3.ListObjectsV2Input) (*s3.ListObjectsV2Output, error) {
	var page *s3.ListObjectsV2Output
	err := l.system.retry(ctx, func(ctx context.Context, _ func()) error {
		l.system.count(0)
		return l.call(ctx, func(client *s3.Client, inRegion func(*s3.Options)) (err error) {
			page, err = client.ListObjectsV2(ctx, input, inRegion)
			return err
		})
	})
	return page, err
}

// listAll returns the objects and the prefixes that are directly below a prefix.
func (l *s3Location) listAll(ctx context.Context, prefix string) (listed []s3Member, err error) {
	input := &s3.ListObjectsV2Input{Bucket: &l.bucket, Prefix: &prefix, Delimiter: aws.String("/")}
	for {
		page, err := l.listPage(ctx, input)
		if err != nil {
			return nil, err
		}
		for _, o := range page.Contents {
			listed = append(listed, s3Member{
				key:      aws.ToString(o.Key),
				tag:      aws.ToString(o.ETag),
				size:     aws.ToInt64(o.Size),
				modified: aws.ToTime(o.LastModified).UTC(),
			})
		}
		for _, p := range page.CommonPrefixes {
			listed = append(listed, s3Member{key: aws.ToString(p.Prefix)})
		}
		if !aws.ToBool(page.IsTruncated) {
			return listed, nil
		}
		next := aws.ToString(page.NextContinuationToken)
		if next == "" || next == aws.ToString(input.ContinuationToken) {
			return nil, errors.New("the server cut a listing short, and gave no way to go on")
		}
		input.ContinuationToken = page.NextContinuationToken
	}
}

type s3Folder struct {
	watch
	modified time.Time
}

func (f *s3Folder) ModTime() time.Time { return f.modified }

func (l *s3Location) list(ctx context.Context, prefix string) (*Folder, error) {
	listed, err := l.listAll(ctx, prefix)
	if err != nil {
		return nil, err
	}
	if len(listed) == 0 && prefix != "" {
		return nil, errNotFound
	}
	version := &s3Folder{}
	version.start(l.system, func(ctx context.Context) bool {
		now, err := l.listAll(ctx, prefix)
		return err == nil && !slices.Equal(now, listed)
	})
	var candidates []candidate
	for _, m := range listed {
		if m.modified.After(version.modified) {
			version.modified = m.modified
		}
		if name := strings.TrimPrefix(m.key, prefix); name != "" {
			child := &s3Location{system: l.system, bucket: l.bucket, key: m.key}
			entry := Entry{
				Location: child,
				IsFolder: strings.HasSuffix(name, "/"),
				Modified: m.modified,
				Size:     m.size,
				Tag:      m.tag,
			}
			candidates = append(candidates, candidate{Entry: entry, head: child.head})
		}
	}
	return members(ctx, version, candidates, Workers(l))
}

func (l *s3Location) head(ctx context.Context) ([]byte, error) {
	head := make([]byte, magicSize)
	return head, l.system.retry(ctx, func(ctx context.Context, _ func()) error {
		r, err := l.get(ctx, "bytes=0-3", "")
		if err != nil {
			return err
		}
		defer r.body.Close() //nolint:errcheck // only read
		l.system.count(len(head))
		_, err = io.ReadFull(r.body, head)
		return err
	})
}
