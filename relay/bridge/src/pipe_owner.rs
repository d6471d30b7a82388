//! Keeps a named pipe to its user. Unless told otherwise Windows lets anybody read one, and anybody can take its name first.

use std::io;
use std::os::windows::io::{AsRawHandle, BorrowedHandle};
use std::ptr::null_mut;

use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use widestring::{U16CStr, U16CString};
use windows_sys::Win32::Foundation::{CloseHandle, LocalFree};
use windows_sys::Win32::Security::Authorization::{ConvertSidToStringSidW, GetSecurityInfo, SE_KERNEL_OBJECT};
use windows_sys::Win32::Security::{
    GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

/// They own what an elevated process makes, and could take over this user's anyway.
const ADMINISTRATORS: &str = "S-1-5-32-544";

fn check(success: i32) -> io::Result<()> {
    if success == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// `sid` must point to a SID.
unsafe fn spelt(sid: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: on success `text` is a string that ends in a null, and is ours to free.
    unsafe {
        check(ConvertSidToStringSidW(sid, &mut text))?;
        let own = U16CStr::from_ptr_str(text).to_string_lossy();
        LocalFree(text.cast());
        Ok(own)
    }
}

fn this_user() -> io::Result<String> {
    let (mut token, mut length, mut buffer) = (null_mut(), 0, [0_u64; 32]);
    // SAFETY: the buffer is aligned for a TOKEN_USER, and has room for it and the longest SID.
    unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let read = check(GetTokenInformation(
            token,
            TokenUser,
            buffer.as_mut_ptr().cast(),
            size_of_val(&buffer) as u32,
            &mut length,
        ));
        CloseHandle(token);
        read.and_then(|()| spelt((*buffer.as_ptr().cast::<TOKEN_USER>()).User.Sid))
    }
}

/// This user owns the pipe, and nobody else may open it.
pub fn descriptor() -> io::Result<SecurityDescriptor> {
    let user = this_user()?;
    SecurityDescriptor::deserialize(&U16CString::from_str_truncate(format!("O:{user}D:P(A;;GA;;;{user})")))
}

pub fn is_ours(pipe: BorrowedHandle) -> bool {
    let (mut owner, mut descriptor, none) = (null_mut(), null_mut(), null_mut());
    // SAFETY: on success `owner` is null or points into `descriptor`, which is ours to free.
    let owner = unsafe {
        let (handle, what) = (pipe.as_raw_handle(), OWNER_SECURITY_INFORMATION);
        let error =
            GetSecurityInfo(handle, SE_KERNEL_OBJECT, what, &mut owner, null_mut(), none, none, &mut descriptor);
        let owner = (error == 0 && !owner.is_null()).then(|| spelt(owner).ok()).flatten();
        LocalFree(descriptor);
        owner
    };
    owner.is_some_and(|owner| owner == ADMINISTRATORS || this_user().is_ok_and(|user| user == owner))
}
