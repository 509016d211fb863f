"""The summary of Nsight Compute's listing."""

import csv
import io

import kernel_profile


def test_launches_are_summed_by_kernel_and_the_dearest_five_come_first():
    launches = [(f"small{n}_kernel(job)", "1,000") for n in range(5)]
    launches += [("void water_kernel<1>(job)", "30,000")] + [("raster_kernel(job)", "20,000")] * 2
    listing = io.StringIO()
    writer = csv.writer(listing, quoting=csv.QUOTE_ALL)
    writer.writerow(["ID", "Kernel Name", *kernel_profile.METRICS])
    writer.writerow(["", "", "ns", "%", "%", "%", "register/thread"])
    writer.writerows([n, *launch, 50, 25, 75, 48] for n, launch in enumerate(launches))

    lines = kernel_profile.summary(f"==PROF== Connected\n{listing.getvalue()}").splitlines()
    assert lines[0].startswith("All 8 launches take 75 µs")
    rows = [line.replace("|", " ").split() for line in lines[4:]]
    assert rows[:2] == [
        ["raster", "40", "50", "25", "75", "48"],
        ["water", "30", "50", "25", "75", "48"],
    ]
    assert len(rows) == 5
