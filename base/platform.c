#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

double fs_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double fs_text_to_double(const char *text)
{
    // The C locale is built in: this allocates nothing.
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const double value = strtod_l(text, NULL, plain);
    freelocale(plain);
    return value;
}

static const size_t HUGE_PAGE = (size_t)2 << 20;

static size_t whole_huge_pages(size_t bytes)
{
    return (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

void *fs_pages_obtain(size_t bytes)
{
    // A huge page must start on its own size: map one more and trim both ends.
    const size_t size = whole_huge_pages(bytes);
    char *mapped =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    const size_t lead = whole_huge_pages((uintptr_t)mapped) - (uintptr_t)mapped;
    if (lead > 0)
        munmap(mapped, lead);
    munmap(mapped + lead + size, HUGE_PAGE - lead);
    madvise(mapped + lead, size, MADV_HUGEPAGE);
    return mapped + lead;
}

void fs_pages_release(void *pages, size_t bytes)
{
    munmap(pages, whole_huge_pages(bytes));
}

// Returns 0 or the system's error number.
static int read_whole(int descriptor, char *bytes, size_t size)
{
    int failure = 0;
#pragma omp parallel for reduction(max : failure) if (size > HUGE_PAGE)
    for (size_t start = 0; start < size; start += HUGE_PAGE) {
        const size_t end = start + HUGE_PAGE < size ? start + HUGE_PAGE : size;
        for (size_t at = start; at < end && failure <= 0;) {
            const ssize_t count = pread(descriptor, bytes + at, end - at, (off_t)at);
            if (count > 0)
                at += (size_t)count;
            else
                failure = count < 0 ? errno : EIO;
        }
    }
    return failure;
}

fs_status fs_file_read(fs_pool *pool, const char *path, fs_location named_at, fs_file *file,
                       fs_error *error)
{
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return FS_REJECT(error, named_at, "\"%s\" is not a plain file\nName a file instead.", path);
    const size_t size = fs_file_size(path);
    char *bytes = FS_NEW(pool, char, size);
    *file = (fs_file){.path = fs_format(pool, "%s", path), .bytes = bytes, .size = size};
    FS_CHECK_MEMORY(pool, error);

    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const int failure = descriptor < 0 ? errno : read_whole(descriptor, bytes, size);
    if (descriptor >= 0)
        close(descriptor);
    if (failure)
        return FS_REJECT(error, named_at, "cannot read \"%s\": %s\nCheck the name and the folder.",
                         path, strerror(failure));
    return FS_OK;
}

size_t fs_file_size(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 ? (size_t)facts.st_size : 0;
}
