/* A test double of the WinRing0 driver, for Wine. It touches no hardware: registers are a table.
 *
 * Each read of an enabled Zen core counter adds a million times its event's code times one more
 * than the CPU's number. Unlike the real driver, it refuses a caller that is not pinned to one CPU. */
#include <ntddk.h>

NTSTATUS NtOpenThread(HANDLE *, ULONG, OBJECT_ATTRIBUTES *, CLIENT_ID *);
NTSTATUS NtQueryInformationThread(HANDLE, int, void *, int, void *);

enum { READ_MSR = 0x9c402084, WRITE_MSR = 0x9c402088, QUERY_THREAD = 0x40 };
enum { LOW_COUNT = 0x1000, AMD_FIRST = 0xc0000000, AMD_COUNT = 0x12000 };
enum { ZEN_FIRST_SELECT = 0xc0010200, ZEN_LAST_COUNTER = 0xc001020b, ENABLE = 1 << 22 };

static ULONG64 registers[64][LOW_COUNT + AMD_COUNT];

/* NULL for a register that would fault. */
static ULONG64 *find(int cpu, ULONG address) {
    if (address < LOW_COUNT) return &registers[cpu][address];
    if (address - AMD_FIRST < AMD_COUNT) return &registers[cpu][LOW_COUNT + (address - AMD_FIRST)];
    return NULL;
}

/* -1 for a caller that may run on several. */
static int callers_cpu(void) {
    OBJECT_ATTRIBUTES attributes = {.Length = sizeof attributes};
    CLIENT_ID caller = {.UniqueThread = PsGetCurrentThreadId()};
    GROUP_AFFINITY affinity = {0};
    HANDLE thread;
    if (NtOpenThread(&thread, QUERY_THREAD, &attributes, &caller)) return -1;
    NtQueryInformationThread(thread, ThreadGroupInformation, &affinity, sizeof affinity, NULL);
    ZwClose(thread);
    return __builtin_popcountll(affinity.Mask) == 1 ? __builtin_ctzll(affinity.Mask) : -1;
}

static NTSTATUS control(ULONG code, ULONG *buffer, ULONG in, ULONG out, ULONG_PTR *written) {
    if (!(code == READ_MSR && in == 4 && out == 8) && !(code == WRITE_MSR && in == 12))
        return STATUS_INVALID_PARAMETER;
    int cpu = callers_cpu();
    ULONG address = buffer[0];
    ULONG64 *value = cpu < 0 ? NULL : find(cpu, address);
    if (!value) return STATUS_UNSUCCESSFUL;
    if (code == WRITE_MSR) {
        memcpy(value, buffer + 1, sizeof *value);
        return STATUS_SUCCESS;
    }
    if (address > ZEN_FIRST_SELECT && address <= ZEN_LAST_COUNTER && address % 2 && value[-1] & ENABLE)
        *value += (value[-1] & 0xff) * (cpu + 1) * 1000000;
    memcpy(buffer, value, *written = sizeof *value);
    return STATUS_SUCCESS;
}

static NTSTATUS serve(DEVICE_OBJECT *device, IRP *request) {
    IO_STACK_LOCATION *call = IoGetCurrentIrpStackLocation(request);
    NTSTATUS status = STATUS_SUCCESS;
    request->IoStatus.Information = 0;
    if (call->MajorFunction == IRP_MJ_DEVICE_CONTROL)
        status = control(call->Parameters.DeviceIoControl.IoControlCode, request->AssociatedIrp.SystemBuffer,
                         call->Parameters.DeviceIoControl.InputBufferLength,
                         call->Parameters.DeviceIoControl.OutputBufferLength, &request->IoStatus.Information);
    request->IoStatus.Status = status;
    IoCompleteRequest(request, IO_NO_INCREMENT);
    return status;
}

NTSTATUS DriverEntry(DRIVER_OBJECT *driver, UNICODE_STRING *key) {
    UNICODE_STRING name = RTL_CONSTANT_STRING(L"\\Device\\WinRing0Double");
    UNICODE_STRING real = RTL_CONSTANT_STRING(L"\\??\\WinRing0_1_2_0");
    /* Tests write nothing unless this name exists: the other could be the real driver's. */
    UNICODE_STRING proof = RTL_CONSTANT_STRING(L"\\??\\WinRing0Double");
    DEVICE_OBJECT *device;
    for (int kind = 0; kind <= IRP_MJ_MAXIMUM_FUNCTION; kind++) driver->MajorFunction[kind] = serve;
    NTSTATUS status = IoCreateDevice(driver, 0, &name, 40000, 0, FALSE, &device);
    if (!status) status = IoCreateSymbolicLink(&real, &name);
    return status ? status : IoCreateSymbolicLink(&proof, &name);
}
