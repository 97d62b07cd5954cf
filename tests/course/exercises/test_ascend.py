from tests.answers import Wrong, checks_for

WAIT = "ok(acl.rt.synchronize_stream(stream))"
THERE_AND_BACK = """ok(acl.rt.memcpy_async(host, size, dev, size, DEVICE_TO_HOST, stream))
        ok(acl.rt.memcpy_async(dev, size, host, size, HOST_TO_DEVICE, stream))
        ok(launch("""

WRONG = [
    Wrong("acl_two_bugs", "out-of-bounds", {"malloc(size": "malloc(x.size"}, "holds only 1"),
    Wrong("acl_two_bugs", "missing-sync", {WAIT: "pass"}),
    Wrong("acl_two_bugs", "requirement", "def squares(x):\n    return x * x", "the device"),
    Wrong("acl_fourth_power", "leak", {"ok(acl.rt.free(dev))": "pass"}, "device buffer"),
    Wrong("acl_fourth_power", "leak", {"ok(acl.finalize())": "pass"}, "finalize"),
    Wrong("acl_fourth_power", "missing-init", {"ok(acl.init())": "pass"}),
    Wrong("acl_fourth_power", "wrong-result", {"range(2)": "range(1)"}),
    Wrong("acl_fourth_power", "requirement", {"ok(launch(": THERE_AND_BACK}, "6 copies"),
    Wrong("unpack_result", "wrong-result", {"(rows + 15) // 16": "rows // 16"}, "17 x 20"),
    Wrong(
        "unpack_result",
        "wrong-result",
        {"(col // 16) * down + row // 16": "(row // 16) * ((cols + 15) // 16) + col // 16"},
        "17 x 20",
    ),
    Wrong("unpack_result", "out-of-bounds", {"row < rows and col < cols": "row < rows"}),
    Wrong("share_the_bands", "wrong-result", {"cuda.gridDim.x * 16": "32"}, "on 1 core"),
    Wrong("share_the_bands", "out-of-bounds", {"a.shape[0], cuda": "a.shape[0] + 1, cuda"}),
    Wrong("acl_two_streams", "missing-sync", {"(copies, squared)": "(copies, arrived)"}),
    Wrong(
        "acl_two_streams",
        "requirement",
        {"stream_wait_event(compute, arrived)": "synchronize_event(arrived)"},
        "The host waits",
    ),
    Wrong("acl_two_streams", "requirement", {"2, compute": "2, copies"}, "on the other"),
    Wrong("acl_two_streams", "crash", {"(compute, arrived)": "(arrived, compute)"}, "107017"),
]
test_solution_passes_and_stub_does_not, test_wrong_answer_fails = checks_for(WRONG)
