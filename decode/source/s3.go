package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"

	"pqfs/decode/base/fault"
)

// s3Store is a bucket of S3, or of a store that speaks its protocol.
type s3Store struct {
	client renewable[s3.Client]
	bucket string
	payer  types.RequestPayer
	region atomic.Pointer[string] // if the bucket has named one
}

func (s *System) newS3Bucket(name string) (*bucket, error) {
	if name == "" || strings.ContainsAny(name, ":@") {
		return nil, fault.Invalid.New("an S3 source is s3://BUCKET/KEY; " +
			"credentials come from the AWS environment or profile")
	}
	backend := &s3Store{bucket: name}
	backend.client.load = s.loadS3Client
	if s.RequesterPays {
		backend.payer = types.RequestPayerRequester
	}
	return &bucket{store: backend, system: s, name: name, url: "s3://" + name + "/"}, nil
}

func (s *System) loadS3Client(ctx context.Context) (*s3.Client, error) {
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
	return s3.NewFromConfig(settings, func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil // other stores seldom have a host name for each bucket
		o.Retryer = aws.NopRetryer{}           // retry covers bodies that break off too
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	}), nil
}

func (s *s3Store) inRegion(o *s3.Options) {
	if region := s.region.Load(); region != nil {
		o.Region = *region
	}
}

// call makes one request, and a second if the bucket is in another region.
func (s *s3Store) call(ctx context.Context, request func(*s3.Client) error) error {
	return s.client.use(ctx, func(client *s3.Client) error {
		err := request(client)
		if region := otherRegion(err); region != "" {
			s.region.Store(&region)
			err = request(client)
		}
		return s3Error(err)
	})
}

// otherRegion returns the region that an error sends the request to, if it does.
func otherRegion(err error) string {
	failure, ok := errors.AsType[*awshttp.ResponseError](err)
	if !ok || !slices.Contains([]int{http.StatusMovedPermanently, http.StatusBadRequest}, failure.HTTPStatusCode()) {
		return ""
	}
	return failure.Response.Header.Get("X-Amz-Bucket-Region")
}

// s3CredentialCodes are the errors that renewed credentials may get past.
var s3CredentialCodes = []string{
	"ExpiredToken", "InvalidAccessKeyId", "InvalidToken", "InvalidTokenId", "SignatureDoesNotMatch",
	"TokenRefreshRequired",
}

// s3Error keeps only the code of a server's error, as its message may quote credentials.
func s3Error(err error) error {
	if err == nil {
		return nil
	}
	failure, answered := errors.AsType[*awshttp.ResponseError](err)
	if !answered || failure.HTTPStatusCode() < 300 {
		return withoutURL(err)
	}
	code := ""
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		code = api.ErrorCode()
	}
	err = statusError(failure.Response.Response, code)
	if slices.Contains(s3CredentialCodes, code) {
		return badCredentials{err}
	}
	return err
}

func (s *s3Store) get(ctx context.Context, key string, w wanted) (*reply, error) {
	input := &s3.GetObjectInput{Bucket: &s.bucket, Key: &key, Range: &w.byteRange, RequestPayer: s.payer}
	if w.tag != "" {
		input.IfMatch = &w.tag
	}
	var out *s3.GetObjectOutput
	err := s.call(ctx, func(client *s3.Client) (err error) {
		out, err = client.GetObject(ctx, input, s.inRegion)
		return err
	})
	if err != nil {
		return nil, err
	}
	r := &reply{
		body:         out.Body,
		contentRange: aws.ToString(out.ContentRange),
		length:       -1,
		tag:          aws.ToString(out.ETag),
		modified:     aws.ToTime(out.LastModified),
	}
	if out.ContentLength != nil {
		r.length = *out.ContentLength
	}
	return r, nil
}

func (s *s3Store) list(ctx context.Context, prefix, pageToken string) (listingPage, error) {
	input := &s3.ListObjectsV2Input{
		Bucket:       &s.bucket,
		Prefix:       &prefix,
		Delimiter:    aws.String("/"),
		EncodingType: types.EncodingTypeUrl, // XML cannot hold every key
		RequestPayer: s.payer,
	}
	if pageToken != "" {
		input.ContinuationToken = &pageToken
	}
	var out *s3.ListObjectsV2Output
	err := s.call(ctx, func(client *s3.Client) (err error) {
		out, err = client.ListObjectsV2(ctx, input, s.inRegion)
		return err
	})
	if err != nil {
		return listingPage{}, err
	}
	return s3Page(out)
}

func s3Page(out *s3.ListObjectsV2Output) (page listingPage, err error) {
	for _, o := range out.Contents {
		page.items = append(page.items, item{
			key:      aws.ToString(o.Key),
			tag:      aws.ToString(o.ETag),
			size:     aws.ToInt64(o.Size),
			modified: aws.ToTime(o.LastModified).UTC(),
		})
	}
	for _, p := range out.CommonPrefixes {
		page.items = append(page.items, item{key: aws.ToString(p.Prefix)})
	}
	if aws.ToBool(out.IsTruncated) {
		page.next = aws.ToString(out.NextContinuationToken)
		if page.next == "" {
			return page, errListingCut
		}
	}
	if out.EncodingType != types.EncodingTypeUrl { // some stores pass over the request for it
		return page, nil
	}
	for i := range page.items {
		page.items[i].key, err = url.QueryUnescape(page.items[i].key)
		if err != nil {
			return page, malformedListing(err)
		}
	}
	return page, nil
}
